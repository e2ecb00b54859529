//! Works out a formula's value. None stands for an error, which ends the evaluation.

use super::{Aggregate, Arithmetic, Comparison, Function, Node, Operator};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Value {
    Nil,
    Boolean(bool),
    Number(f64),
}

#[derive(Clone, Copy)]
struct Scope<'a> {
    variables: &'a dyn Fn(usize) -> Value,
    /// What `#` stands for.
    item: Value,
}

pub(super) fn evaluate(root: &Node, variables: &dyn Fn(usize) -> Value) -> Option<Value> {
    let scope = Scope {
        variables,
        item: Value::Nil,
    };
    scope.value(root)
}

impl Scope<'_> {
    fn value(&self, node: &Node) -> Option<Value> {
        Some(match node {
            Node::Integer(number) | Node::Float(number) => Value::Number(*number),
            Node::Boolean(holds) => Value::Boolean(*holds),
            Node::Nil => Value::Nil,
            Node::Variable(variable) => (self.variables)(*variable),
            Node::Item => self.item,
            Node::Negate(operand) => Value::Number(-self.number(operand)?),
            Node::Not(operand) => Value::Boolean(!self.holds(operand)?),
            Node::Binary(operator, operands) => self.binary(*operator, operands)?,
            Node::Comparisons(first, rest) => Value::Boolean(self.compare(first, rest)?),
            Node::Conditional(parts) => {
                let [test, if_true, if_false] = &**parts;
                self.value(if self.holds(test)? { if_true } else { if_false })?
            }
            Node::Call(function, argument) => Value::Number(function.apply(self.number(argument)?)),
            Node::Aggregate(aggregate, items) => Value::Number(self.aggregate(*aggregate, items)?),
            Node::Count(items, test) => Value::Number(self.count(items, test)?),
        })
    }

    fn number(&self, node: &Node) -> Option<f64> {
        match self.value(node)? {
            Value::Number(number) => Some(number),
            _ => None,
        }
    }

    fn holds(&self, node: &Node) -> Option<bool> {
        match self.value(node)? {
            Value::Boolean(holds) => Some(holds),
            _ => None,
        }
    }

    fn binary(&self, operator: Operator, [left, right]: &[Node; 2]) -> Option<Value> {
        Some(match operator {
            Operator::Or => Value::Boolean(self.holds(left)? || self.holds(right)?),
            Operator::And => Value::Boolean(self.holds(left)? && self.holds(right)?),
            Operator::Equal => Value::Boolean(self.value(left)? == self.value(right)?),
            Operator::NotEqual => Value::Boolean(self.value(left)? != self.value(right)?),
            Operator::Coalesce => match self.value(left)? {
                Value::Nil => self.value(right)?,
                value => value,
            },
            Operator::Arithmetic(arithmetic) => {
                Value::Number(arithmetic.apply(self.number(left)?, self.number(right)?)?)
            }
        })
    }

    fn compare(&self, first: &Node, rest: &[(Comparison, Node)]) -> Option<bool> {
        let mut left = self.number(first)?;
        for (comparison, operand) in rest {
            let right = self.number(operand)?;
            if !comparison.holds(left, right) {
                return Some(false);
            }
            left = right;
        }
        Some(true)
    }

    fn aggregate(&self, aggregate: Aggregate, items: &[Node]) -> Option<f64> {
        let (first, rest) = items.split_first()?;
        let mut result = self.number(first)?;
        for item in rest {
            let number = self.number(item)?;
            result = match aggregate {
                Aggregate::Min => result.min(number),
                Aggregate::Max => result.max(number),
                Aggregate::Sum | Aggregate::Mean => result + number,
            };
        }
        if aggregate == Aggregate::Mean {
            result /= items.len() as f64;
        }
        Some(result)
    }

    fn count(&self, items: &[Node], test: &Node) -> Option<f64> {
        let mut count = 0.0;
        for item in items {
            let scope = Scope {
                item: self.value(item)?,
                ..*self
            };
            if scope.holds(test)? {
                count += 1.0;
            }
        }
        Some(count)
    }
}

impl Arithmetic {
    fn apply(self, left: f64, right: f64) -> Option<f64> {
        Some(match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
            Self::Remainder if right == 0.0 => return None,
            Self::Remainder => left % right,
            Self::Power => left.powf(right),
        })
    }
}

impl Comparison {
    fn holds(self, left: f64, right: f64) -> bool {
        match self {
            Self::Less => left < right,
            Self::LessOrEqual => left <= right,
            Self::Greater => left > right,
            Self::GreaterOrEqual => left >= right,
        }
    }
}

impl Function {
    fn apply(self, number: f64) -> f64 {
        match self {
            Self::Abs => number.abs(),
            Self::Ceil => number.ceil(),
            Self::Floor => number.floor(),
            Self::Round => number.round(),
            Self::Float => number,
            Self::Int => number.trunc(),
        }
    }
}
