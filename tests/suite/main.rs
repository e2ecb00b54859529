//! The tests of the binary and of the library's public interface, as one program so that they link
//! once.

mod admission;
mod backtest;
mod bench;
mod disruptions;
mod exports;
mod fetch;
mod fleet;
mod keda;
mod keda_recorded;
mod lint;
mod manifests;
mod parsers;
mod plan;
mod properties;
mod queue;
mod recorded;
mod release_api;
mod release_examples;
mod run;
mod scenarios;
mod support;
mod sweep;
mod terminal;
mod timelines;
mod tune;
