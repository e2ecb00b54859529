//! The files of the page, which are built into the binary.

/// The content type and the text of the file at that path of the address.
pub fn asset(path: &str) -> Option<(&'static str, &'static str)> {
    match path {
        "/" => Some((
            "text/html; charset=utf-8",
            "<!doctype html><title>hpasim explore</title>",
        )),
        _ => None,
    }
}
