//! What a user should know beside a result. These are values, so the terminal and the reports tell one story.

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Notes {
    /// Choices that were made for the user.
    pub assumptions: Vec<String>,
    /// Reasons to doubt the input.
    pub warnings: Vec<String>,
}

impl Notes {
    pub fn assume(&mut self, text: impl Into<String>) {
        push_once(&mut self.assumptions, text.into());
    }

    pub fn warn(&mut self, text: impl Into<String>) {
        push_once(&mut self.warnings, text.into());
    }

    pub fn extend(&mut self, other: &Notes) {
        other.assumptions.iter().for_each(|text| self.assume(text));
        other.warnings.iter().for_each(|text| self.warn(text));
    }
}

fn push_once(list: &mut Vec<String>, text: String) {
    if !list.contains(&text) {
        list.push(text);
    }
}
