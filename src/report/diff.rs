//! What an edit changes in a file, as a unified diff.

use diffy::{DiffOptions, PatchFormatter};

/// A text, and the name that the diff's header gives it.
#[derive(Debug, Clone, Copy)]
pub struct Version<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

/// The changed lines, with one line of context on each side.
pub fn unified(old: Version<'_>, new: Version<'_>) -> String {
    let patch = DiffOptions::new()
        .set_context_len(1)
        .create_patch(old.text, new.text);
    let printed = PatchFormatter::new()
        .suppress_blank_empty(false)
        .fmt_patch(&patch)
        .to_string();
    // The crate's own two lines of header would put a name such as `k8s\web.yaml` in quotes.
    let hunks: String = printed.split_inclusive('\n').skip(2).collect();
    format!("--- {}\n+++ {}\n{hunks}", old.name, new.name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn diff(old: &str, new: &str) -> String {
        let version = |name, text| Version { name, text };
        unified(version("k8s\\web.yaml", old), version("new.yaml", new))
    }

    #[test]
    fn distant_changes_get_a_hunk_each() {
        assert_eq!(
            diff("a\n\nc\nd\ne\nf\ng\n", "A\n\nc\nd\ne\nf\nx\ng\n"),
            "--- k8s\\web.yaml\n+++ new.yaml\n@@ -1,2 +1,2 @@\n-a\n+A\n \n@@ -6,2 +6,3 @@\n f\n+x\n g\n"
        );
    }

    #[test]
    fn a_missing_line_break_is_marked() {
        assert!(diff("a\n", "b").ends_with("@@ -1 +1 @@\n-a\n+b\n\\ No newline at end of file\n"));
    }
}
