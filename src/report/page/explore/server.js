// Questions to the hpasim process that serves the page.

export class ServerGone extends Error {
  message = "hpasim is not answering. Start `hpasim explore` again with this address's `--port` to carry on.";
}

/** Answers with the server's JSON. A request that it rejects comes back as a refusal, like a setting that it rejects. */
export async function ask(question, settings = "", more = {}) {
  const query = new URLSearchParams([...new URLSearchParams(settings), ...Object.entries(more)]);
  try {
    const response = await fetch(`/api/${question}?${query}`);
    const answer = await response.json();
    return response.ok ? answer : { refusal: { path: null, reason: answer.error } };
  } catch {
    throw new ServerGone();
  }
}

/**
 * Wraps a job so that only one runs at a time. However many calls arrive while it runs, it runs once more afterwards,
 * so its last run always starts from the latest state. The job is given a test of whether it has been overtaken.
 */
export function latestOnly(job, onError) {
  let isRunning = false;
  let isWanted = false;
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    while (isWanted) {
      isWanted = false;
      await job(() => isWanted).catch(onError);
    }
    isRunning = false;
  };
}
