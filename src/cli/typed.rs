//! A command's input as the user typed it, so that a report can offer another command on the same input.

use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};

use super::input::Input;
use crate::base::words::quoted;
use crate::scenario::{Override, Scenario, override_text};

/// Takes the same arguments as [`Input`], and remembers them.
#[derive(Debug)]
pub struct TypedInput {
    pub input: Input,
    arguments: Vec<Argument>,
}

#[derive(Debug, Clone)]
struct Argument {
    /// None for the scenario.
    flag: Option<String>,
    value: String,
}

/// The arguments by which another command finds one scenario.
#[derive(Debug)]
pub struct ScenarioArguments {
    arguments: Vec<Argument>,
    /// What `--disrupt` and `--exclude` add.
    additions: Vec<Override>,
}

impl TypedInput {
    pub fn arguments(&self) -> ScenarioArguments {
        ScenarioArguments {
            arguments: self.arguments.clone(),
            additions: self.input.flags.additions(),
        }
    }
}

impl ScenarioArguments {
    /// Gives a flag this value alone. Without a flag, the value is the scenario.
    pub fn replace(&mut self, flag: Option<&str>, value: String) {
        self.arguments
            .retain(|argument| argument.flag.as_deref() != flag);
        let flag = flag.map(str::to_owned);
        self.arguments.push(Argument { flag, value });
    }

    pub fn has_absolute_path(&self) -> bool {
        let mut arguments = self.arguments.iter();
        arguments.any(|argument| Path::new(&argument.value).is_absolute())
    }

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
        for (path, value) in &self.additions {
            let text = override_text(&path.to_string(), value);
            words.push(format!("--set {}", quoted(&text)));
        }
        words.join(" ")
    }

    /// The words for a variant of the scenario that these arguments open. None if no flags can make it,
    /// as when a ScaledObject has taken an HPA's place.
    pub fn words_for(&self, variant: &Scenario, opened: &Scenario) -> Option<String> {
        if !Arc::ptr_eq(&variant.autoscaler, &opened.autoscaler) {
            return None;
        }
        let mut words = self.words();
        for text in variant.draft.overrides_since(&opened.draft)? {
            words += &format!(" --set {}", quoted(&text));
        }
        Some(words)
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
