//! Lets the tests see which shortcuts a run took. In any other build it does nothing.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shortcut {
    QuietStretch,
    EmptyQueue,
    SameRun,
    FollowedRun,
    Route,
    KnownLeg,
    BacklogLoop,
    ForeseenPolls,
    BacklogPolls,
}

#[cfg(test)]
thread_local! {
    pub static TAKEN: std::cell::RefCell<Vec<Shortcut>> = Default::default();
}

impl Shortcut {
    #[inline(always)]
    pub fn note_taken(self) {
        #[cfg(test)]
        TAKEN.with_borrow_mut(|taken| {
            if !taken.contains(&self) {
                taken.push(self);
            }
        });
    }
}
