//! A command's input as the user typed it, so that a report can offer another command on the same input.

use std::ffi::OsStr;

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};

use super::input::Input;
use crate::base::words::quoted;
use crate::scenario::override_text;

/// Takes the same arguments as [`Input`], and remembers them.
#[derive(Debug)]
pub struct TypedInput {
    pub input: Input,
    arguments: Vec<Argument>,
}

#[derive(Debug)]
struct Argument {
    /// None for the scenario.
    flag: Option<String>,
    value: String,
}

impl TypedInput {
    /// The input as words of a shell command, to which `--set` flags may be added.
    pub fn words(&self) -> String {
        let words: Vec<String> = self.arguments.iter().map(Argument::words).collect();
        words.join(" ")
    }

    /// Like [`Self::words`], but an added `--set` can also change what `--disrupt` and `--exclude`
    /// add. Those two act after every `--set`, so here they are spelt as `--set` themselves.
    pub fn words_with_settable_additions(&self) -> String {
        let mut words = Vec::new();
        for argument in &self.arguments {
            if !matches!(argument.flag.as_deref(), Some("--disrupt" | "--exclude")) {
                words.push(argument.words());
            }
        }
        for (path, value) in self.input.flags.additions() {
            let text = override_text(&path.to_string(), &value);
            words.push(format!("--set {}", quoted(&text)));
        }
        words.join(" ")
    }
}

impl Argument {
    fn of(declared: &Arg, value: &OsStr) -> Self {
        let short = declared.get_short().map(|letter| format!("-{letter}"));
        let long = declared.get_long().map(|name| format!("--{name}"));
        Self {
            flag: short.or(long),
            value: value.to_string_lossy().into_owned(),
        }
    }

    fn words(&self) -> String {
        let value = quoted(&self.value);
        let looks_like_flag = self.value.starts_with('-') && self.value != "-";
        match &self.flag {
            Some(flag) if looks_like_flag => format!("{flag}={value}"),
            Some(flag) => format!("{flag} {value}"),
            None if looks_like_flag => format!("./{value}"),
            None => value,
        }
    }
}

impl FromArgMatches for TypedInput {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut arguments = Vec::new();
        for declared in Input::augment_args(Command::new("input")).get_arguments() {
            let id = declared.get_id().as_str();
            if matches.value_source(id) == Some(ValueSource::CommandLine) {
                let values = matches.get_raw(id).unwrap_or_default();
                arguments.extend(values.map(|value| Argument::of(declared, value)));
            }
        }
        let input = Input::from_arg_matches(matches)?;
        Ok(Self { input, arguments })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

impl Args for TypedInput {
    fn augment_args(command: Command) -> Command {
        Input::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Input::augment_args_for_update(command)
    }
}
