//! How Kubernetes names a workload's pods.

/// A generated name is its base, cut to this length, and a suffix.
const LONGEST_BASE: usize = 58;
const SUFFIX_LENGTH: usize = 5;
/// What a Deployment adds to its name for that base: two dashes and a hash of up to 10 characters.
const HASH_AND_DASHES: usize = 12;
/// The hash of a pod template is a 32-bit number, with one of these for each decimal digit.
const HASH_CHARACTER: &str = "[4-9bcdf]";
/// Fewer digits than this come once in 40,000 hashes, while short words such as `db` are common.
const SHORTEST_HASH: usize = 6;

/// The workload that an autoscaler scales.
#[derive(Clone, Copy)]
pub struct PodNames<'a> {
    pub kind: &'a str,
    pub name: &'a str,
}

impl PodNames<'_> {
    /// A regular expression for the names that Kubernetes can give its pods.
    pub fn exact_pattern(self) -> String {
        self.pattern(HASH_CHARACTER, SHORTEST_HASH)
    }

    /// A regular expression that takes any word for the hash, and so the pods of neighbours too.
    pub fn loose_pattern(self) -> String {
        self.pattern("[a-z0-9]", 1)
    }

    fn pattern(self, hash_character: &str, shortest_hash: usize) -> String {
        let name = escape(self.name);
        let suffix = format!("[a-z0-9]{{{SUFFIX_LENGTH}}}");
        match self.kind {
            "StatefulSet" => format!("{name}-[0-9]+"),
            _ if self.name.len() + HASH_AND_DASHES > LONGEST_BASE => {
                let base: String = format!("{}-", self.name)
                    .chars()
                    .take(LONGEST_BASE)
                    .collect();
                format!("{}({hash_character}{{1,10}}-?)?{suffix}", escape(&base))
            }
            "ReplicaSet" | "ReplicationController" => format!("{name}-{suffix}"),
            _ => format!("{name}-{hash_character}{{{shortest_hash},10}}-{suffix}"),
        }
    }

    /// Whether a pod with this owner belongs to the workload. None if its kind does not tell.
    pub fn owns(self, owner_kind: &str, owner_name: &str) -> Option<bool> {
        match self.kind {
            "Deployment" | "Rollout" => {
                let parent = owner_name.rsplit_once('-').map(|(parent, _)| parent);
                Some(owner_kind == "ReplicaSet" && parent == Some(self.name))
            }
            "StatefulSet" | "ReplicaSet" | "ReplicationController" => {
                Some(owner_kind == self.kind && owner_name == self.name)
            }
            _ => matches!(owner_kind, "Job" | "DaemonSet").then_some(false),
        }
    }

    /// Whether the part after the workload's name mixes letters and digits, as hashes do and as
    /// neither a word nor a CronJob's time does.
    pub fn has_some_hash(self, pod: &str) -> bool {
        let hash = base_of(pod).strip_prefix(self.name).unwrap_or_default();
        hash.contains(|character: char| character.is_ascii_digit())
            && hash.contains(|character: char| character.is_ascii_lowercase())
    }

    /// What tells this pod's revision from others: the hash in its name, or else its image.
    pub fn revision<'p>(self, pod: &'p str, image: &'p str) -> &'p str {
        let has_no_hash = matches!(
            self.kind,
            "StatefulSet" | "ReplicaSet" | "ReplicationController"
        );
        if has_no_hash || self.name.len() + SHORTEST_HASH > LONGEST_BASE {
            image
        } else {
            base_of(pod)
        }
    }
}

/// A regular expression for the pods that share this one's generated name.
pub fn pattern_of_namesakes(pod: &str) -> String {
    format!("{}.{{{SUFFIX_LENGTH}}}", escape(base_of(pod)))
}

pub fn escape(text: &str) -> String {
    regex_lite::escape(text).replace(r"\-", "-")
}

fn base_of(pod: &str) -> &str {
    let length = pod.len().saturating_sub(SUFFIX_LENGTH);
    pod.get(..length).unwrap_or(pod)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(kind: &str, name: &str, pod: &str) -> bool {
        let pattern = PodNames { kind, name }.exact_pattern();
        let regex = regex_lite::Regex::new(&format!("^(?:{pattern})$")).unwrap();
        regex.is_match(pod)
    }

    #[test]
    fn a_pattern_takes_the_workloads_pods_and_no_neighbours() {
        assert!(matches("Deployment", "web", "web-7d9c6b5f4-x2k9p"));
        assert!(matches("StatefulSet", "db", "db-12"));
        for pod in [
            "web-api-7d9c6b5f4-x2k9p",
            "web-db-0",
            "web-db-x2k9p",
            "web-migrate-x2k9p",
            "web-29459584-q7w2z",
            "myweb-7d9c6b5f4-x2k9p",
        ] {
            assert!(!matches("Deployment", "web", pod), "{pod}");
        }
        assert!(!matches("Deployment", "a.b", "axb-7d9c6b5f4-x2k9p"));
        let long = "a".repeat(52);
        assert!(matches("Deployment", &long, &format!("{long}-7d9c6x2k9p")));
    }
}
