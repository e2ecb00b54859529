//! From a request to its answer.

use oxhttp::model::{Body, Request, Response, StatusCode};
use serde_json::{Value, json};

use super::address::Address;
use super::assets::asset;
use super::guard;
use crate::base::error::error;
use crate::base::units::Seconds;
use crate::report::explore::{self as answers, Invocation};
use crate::study::explore::{Explorer, Refusal};

const JSON: &str = "application/json";

pub struct Site {
    pub explorer: Explorer,
    pub invocation: Invocation,
    pub port: u16,
}

impl Site {
    pub fn respond(&self, request: &Request<Body>) -> Response<Body> {
        if let Some((status, reason)) = guard::refusal(request, self.port) {
            return failure(status, reason);
        }
        let query = request.uri().query().unwrap_or_default();
        let answer = match request.uri().path() {
            "/api/scenario" => Ok(answers::scenario(&self.explorer)),
            "/api/replay" => self.replay(query),
            "/api/decision" => self.decision(query),
            "/api/tune" => self.tune(query),
            path => {
                return match asset(path) {
                    Some((content_type, text)) => response(StatusCode::OK, content_type, text),
                    None => failure(StatusCode::NOT_FOUND, "there is nothing at this address"),
                };
            }
        };
        let answer = answer.unwrap_or_else(|refusal| answers::refusal(&refusal));
        response(StatusCode::OK, JSON, answer.to_string())
    }

    fn replay(&self, query: &str) -> Result<Value, Refusal> {
        let address: Address = query.parse()?;
        let comparison = self.explorer.compare(&address.trial)?;
        let window = address.window(self.explorer.today.demand().end())?;
        Ok(answers::replay(
            &address.trial,
            &comparison,
            window,
            &self.invocation,
        ))
    }

    fn decision(&self, query: &str) -> Result<Value, Refusal> {
        let address: Address = query.parse()?;
        let Some(moment) = address.at else {
            return Err(error!("the address lacks `at`, the moment of the decision").into());
        };
        let run = self.explorer.compare(&address.trial)?.changed;
        let explanation = run.decision(Seconds(moment as i64))?;
        Ok(answers::decision(&run.scenario, &explanation))
    }

    fn tune(&self, query: &str) -> Result<Value, Refusal> {
        let address: Address = query.parse()?;
        let tuning = self.explorer.tune(&address.trial.conditions)?;
        Ok(answers::tuning(&tuning))
    }
}

fn failure(status: StatusCode, reason: &str) -> Response<Body> {
    response(status, JSON, json!({"error": reason}).to_string())
}

fn response(status: StatusCode, content_type: &str, body: impl Into<Body>) -> Response<Body> {
    let mut response = Response::builder()
        .status(status)
        .header("content-type", content_type);
    for (name, value) in guard::HEADERS {
        response = response.header(name, value);
    }
    let response = response.body(body.into());
    response.expect("the headers are constants, and are well formed")
}
