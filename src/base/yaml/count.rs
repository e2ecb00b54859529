//! Counts the keys and values in YAML or JSON from its punctuation alone. The parser has its own
//! count, but takes many seconds and gigabytes to reach the limit.

#[derive(Default)]
struct Counter {
    values: usize,
    /// How many `[` and `{` are open.
    flow_depth: usize,
    /// The quote that is open.
    quote: Option<u8>,
    /// Within a block scalar, the indentation of the line that began it.
    block_scalar_indent: Option<usize>,
    /// Within a scalar without quotes, where most punctuation is text.
    is_in_plain: bool,
    /// Within brackets, nothing has come since the last comma or opening bracket.
    awaits_entry: bool,
}

/// Without the root of each document.
pub fn values(text: &str) -> usize {
    let mut counter = Counter::default();
    for line in text.lines() {
        counter.read_line(line.as_bytes());
    }
    counter.values
}

impl Counter {
    fn read_line(&mut self, line: &[u8]) {
        let Some(indent) = line.iter().position(|&byte| byte != b' ') else {
            return;
        };
        if self
            .block_scalar_indent
            .is_some_and(|parent| indent > parent)
        {
            return;
        }
        self.block_scalar_indent = None;
        self.is_in_plain = false;
        let mut index = indent;
        while let Some(&byte) = line.get(index) {
            match self.quote {
                Some(b'"') if byte == b'\\' => index += 1,
                Some(quote) if byte == quote => self.quote = None,
                Some(_) => {}
                None if byte.is_ascii_whitespace() => {}
                None if byte == b'#' && (index == 0 || line[index - 1].is_ascii_whitespace()) => {
                    return;
                }
                None if matches!(byte, b'|' | b'>') && !self.is_in_plain => {
                    self.block_scalar_indent = Some(indent);
                    return;
                }
                None => self.read_mark(
                    byte,
                    line.get(index + 1).is_none_or(u8::is_ascii_whitespace),
                ),
            }
            index += 1;
        }
    }

    fn read_mark(&mut self, byte: u8, ends_word: bool) {
        let is_flow = self.flow_depth > 0;
        if std::mem::take(&mut self.awaits_entry) && !matches!(byte, b']' | b'}') {
            self.values += 1;
        }
        let was_in_plain = std::mem::take(&mut self.is_in_plain);
        match byte {
            b'"' | b'\'' if !was_in_plain => self.quote = Some(byte),
            b'[' | b'{' if is_flow || !was_in_plain => {
                self.flow_depth += 1;
                self.awaits_entry = true;
            }
            b']' | b'}' if is_flow => self.flow_depth -= 1,
            b',' if is_flow => self.awaits_entry = true,
            // Within brackets the key has been counted as an entry.
            b':' if is_flow && (ends_word || !was_in_plain) => self.values += 1,
            b':' if ends_word => self.values += 2,
            b'-' if ends_word && !is_flow && !was_in_plain => self.values += 1,
            _ => self.is_in_plain = true,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn punctuation_counts_only_outside_text() {
        for (text, expected) in [
            ("- 1\n- -2\n-\n", 3),
            ("- a: 1\n  b:\n  - x - y\n", 6),
            ("[1, [], [2, 3,],\n 4]", 6),
            (r#"{"a":1,"b": {"c":"d\", e: [f"}}"#, 6),
            ("a: it's [x, y] http://z # b: c\nd: 'e'': f'", 4),
            ("a: |\n  - b: [1, 2]\n\n  c: '\nd: 1", 4),
        ] {
            assert_eq!(values(text), expected, "{text}");
        }
    }
}
