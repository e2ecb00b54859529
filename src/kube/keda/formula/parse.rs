//! From a formula's tokens to its tree, with the precedences of expr's `parser/operator`.

use super::tokens::{is_name, is_number};
use super::{Aggregate, Arithmetic, Comparison, Formula, Function, Node, Operator};
use crate::base::error::{Error, Result, error};
use crate::base::words;

const MAX_DEPTH: usize = 64;
const FUNCTIONS: &str = "abs, ceil, count, float, floor, int, max, mean, min, round and sum";

/// An operator with a higher one binds more tightly.
type Precedence = u16;
const LOWEST: Precedence = 0;
const COMPARISON: Precedence = 20;
const NOT: Precedence = 50;
const SIGN: Precedence = 90;

struct Parser<'a> {
    /// Those that are still to be read.
    tokens: &'a [&'a str],
    variables: &'a [&'a str],
    reads: Vec<bool>,
    depth: usize,
    is_in_count_condition: bool,
}

pub fn parse(tokens: &[&str], variables: &[&str]) -> Result<Formula> {
    let mut parser = Parser {
        tokens,
        variables,
        reads: vec![false; variables.len()],
        depth: 0,
        is_in_count_condition: false,
    };
    let root = parser.expression(LOWEST)?;
    if let Some(token) = parser.peek() {
        return Err(unexpected(token));
    }
    Ok(Formula {
        root,
        reads: parser.reads,
    })
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Option<&'a str> {
        self.tokens.first().copied()
    }

    fn take(&mut self) -> Result<&'a str> {
        let token = self.peek().ok_or_else(|| error!("it ends too soon"))?;
        self.tokens = &self.tokens[1..];
        Ok(token)
    }

    fn accept(&mut self, symbol: &str) -> bool {
        let is_next = self.peek() == Some(symbol);
        if is_next {
            self.tokens = &self.tokens[1..];
        }
        is_next
    }

    fn expect(&mut self, symbol: &str) -> Result<()> {
        match self.take()? {
            token if token == symbol => Ok(()),
            token => Err(unexpected(token)),
        }
    }

    /// Reads up to the first operator that binds less tightly than `least`.
    fn expression(&mut self, least: Precedence) -> Result<Node> {
        if self.depth == MAX_DEPTH {
            return Err(error!("it nests deeper than the limit of {MAX_DEPTH}"));
        }
        self.depth += 1;
        let mut node = self.operations(least)?;
        if least == LOWEST && self.accept("?") {
            let if_true = self.expression(LOWEST)?;
            self.expect(":")?;
            let if_false = self.expression(LOWEST)?;
            node = Node::Conditional(Box::new([node, if_true, if_false]));
        }
        self.depth -= 1;
        Ok(node)
    }

    fn operations(&mut self, least: Precedence) -> Result<Node> {
        let mut left = self.operand()?;
        let mut follows_coalesce = false;
        while let Some(token) = self.peek() {
            left = match binary_operator(token) {
                Some((operator, precedence)) if precedence >= least => {
                    self.take()?;
                    self.binary(left, operator, precedence)?
                }
                None if comparison(token).is_some() && COMPARISON >= least => {
                    self.comparisons(left)?
                }
                _ => break,
            };
            if follows_coalesce && token != "??" {
                return Err(error!("`{token}` follows `??`, which needs parentheses"));
            }
            follows_coalesce = token == "??";
        }
        Ok(left)
    }

    fn binary(&mut self, left: Node, operator: Operator, precedence: Precedence) -> Result<Node> {
        let groups_to_the_right = operator == Operator::Arithmetic(Arithmetic::Power);
        let right = self.expression(precedence + Precedence::from(!groups_to_the_right))?;
        Ok(Node::Binary(operator, Box::new([left, right])))
    }

    fn comparisons(&mut self, first: Node) -> Result<Node> {
        let mut rest = Vec::new();
        while let Some(comparison) = self.peek().and_then(comparison) {
            self.take()?;
            rest.push((comparison, self.expression(COMPARISON + 1)?));
        }
        Ok(Node::Comparisons(Box::new(first), rest))
    }

    fn operand(&mut self) -> Result<Node> {
        match self.take()? {
            "(" => self.enclosed_by(")"),
            "+" => self.expression(SIGN),
            "-" => Ok(Node::Negate(Box::new(self.expression(SIGN)?))),
            "!" | "not" => Ok(Node::Not(Box::new(self.expression(NOT)?))),
            "true" => Ok(Node::Boolean(true)),
            "false" => Ok(Node::Boolean(false)),
            "nil" => Ok(Node::Nil),
            "#" if self.is_in_count_condition => Ok(Node::Item),
            token if is_number(token) => number(token),
            token if !is_name(token) => Err(unexpected(token)),
            name if self.accept("(") => self.call(name),
            name => self.variable(name),
        }
    }

    fn enclosed_by(&mut self, closing: &str) -> Result<Node> {
        let node = self.expression(LOWEST)?;
        self.expect(closing)?;
        Ok(node)
    }

    fn variable(&mut self, name: &str) -> Result<Node> {
        let Some(variable) = self.variables.iter().position(|&known| known == name) else {
            return Err(error!(
                "{} is not among the triggers that a formula can read: {}",
                shown(name),
                words::list(self.variables)
            ));
        };
        self.reads[variable] = true;
        Ok(Node::Variable(variable))
    }

    /// Reads from after the opening parenthesis.
    fn call(&mut self, name: &str) -> Result<Node> {
        if let Some(function) = function(name) {
            return Ok(Node::Call(function, Box::new(self.enclosed_by(")")?)));
        }
        if name == "count" {
            return self.count();
        }
        let Some(aggregate) = aggregate(name) else {
            let name = shown(name);
            return Err(error!(
                "the function {name} is not modelled, only {FUNCTIONS}"
            ));
        };
        if aggregate != Aggregate::Sum && self.peek() != Some("[") {
            return Ok(Node::Aggregate(aggregate, self.items_until(")")?));
        }
        self.expect("[")?;
        let items = self.items_until("]")?;
        self.expect(")")?;
        Ok(Node::Aggregate(aggregate, items))
    }

    fn count(&mut self) -> Result<Node> {
        // Each level would multiply the time that an evaluation takes.
        if self.is_in_count_condition {
            return Err(error!(
                "a `count` in the condition of another is not modelled"
            ));
        }
        self.expect("[")?;
        let items = self.items_until("]")?;
        self.expect(",")?;
        self.is_in_count_condition = true;
        let condition = if self.accept("{") {
            self.enclosed_by("}")?
        } else {
            self.expression(LOWEST)?
        };
        self.is_in_count_condition = false;
        self.expect(")")?;
        Ok(Node::Count(items, Box::new(condition)))
    }

    /// One or more, with commas between them and perhaps after the last.
    fn items_until(&mut self, closing: &str) -> Result<Vec<Node>> {
        let mut items = vec![self.expression(LOWEST)?];
        while self.accept(",") && self.peek() != Some(closing) {
            items.push(self.expression(LOWEST)?);
        }
        self.expect(closing)?;
        Ok(items)
    }
}

fn binary_operator(token: &str) -> Option<(Operator, Precedence)> {
    Some(match token {
        "or" | "||" => (Operator::Or, 10),
        "and" | "&&" => (Operator::And, 15),
        "==" => (Operator::Equal, COMPARISON),
        "!=" => (Operator::NotEqual, COMPARISON),
        "+" => (Operator::Arithmetic(Arithmetic::Add), 30),
        "-" => (Operator::Arithmetic(Arithmetic::Subtract), 30),
        "*" => (Operator::Arithmetic(Arithmetic::Multiply), 60),
        "/" => (Operator::Arithmetic(Arithmetic::Divide), 60),
        "%" => (Operator::Arithmetic(Arithmetic::Remainder), 60),
        "**" | "^" => (Operator::Arithmetic(Arithmetic::Power), 100),
        "??" => (Operator::Coalesce, 500),
        _ => return None,
    })
}

fn comparison(token: &str) -> Option<Comparison> {
    Some(match token {
        "<" => Comparison::Less,
        "<=" => Comparison::LessOrEqual,
        ">" => Comparison::Greater,
        ">=" => Comparison::GreaterOrEqual,
        _ => return None,
    })
}

fn function(name: &str) -> Option<Function> {
    Some(match name {
        "abs" => Function::Abs,
        "ceil" => Function::Ceil,
        "floor" => Function::Floor,
        "round" => Function::Round,
        "float" => Function::Float,
        "int" => Function::Int,
        _ => return None,
    })
}

fn aggregate(name: &str) -> Option<Aggregate> {
    Some(match name {
        "min" => Aggregate::Min,
        "max" => Aggregate::Max,
        "sum" => Aggregate::Sum,
        "mean" => Aggregate::Mean,
        _ => return None,
    })
}

fn number(token: &str) -> Result<Node> {
    match token.replace('_', "").parse() {
        Ok(value) if token.contains(['.', 'e', 'E']) => Ok(Node::Float(value)),
        Ok(value) => Ok(Node::Integer(value)),
        Err(_) => Err(error!("{} is not a decimal number", shown(token))),
    }
}

fn unexpected(token: &str) -> Error {
    error!("{} is out of place, or is not modelled", shown(token))
}

fn shown(token: &str) -> String {
    format!("`{}`", words::excerpt(token, 60))
}
