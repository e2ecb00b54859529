//! Refuses a formula whose parts do not fit together, as KEDA does before it runs one.

use super::{Aggregate, Arithmetic, Function, Node, Operator};
use crate::base::error::{Result, error};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Type {
    Integer,
    Float,
    Boolean,
    /// The literal. Whether a variable is nil shows only in a run.
    Nil,
}

/// The whole formula must give a number.
pub fn check(root: &Node) -> Result<()> {
    number(root).map(drop)
}

fn type_of(node: &Node) -> Result<Type> {
    match node {
        Node::Integer(_) => Ok(Type::Integer),
        Node::Float(_) | Node::Variable(_) | Node::Item => Ok(Type::Float),
        Node::Boolean(_) => Ok(Type::Boolean),
        Node::Nil => Ok(Type::Nil),
        Node::Negate(operand) | Node::Call(Function::Abs, operand) => number(operand),
        Node::Not(operand) => condition(operand),
        Node::Binary(operator, operands) => of_binary(*operator, operands),
        Node::Comparisons(first, rest) => {
            number(first)?;
            numbers(rest.iter().map(|(_, operand)| operand))?;
            Ok(Type::Boolean)
        }
        Node::Conditional(parts) => {
            let [test, if_true, if_false] = &**parts;
            condition(test)?;
            either(if_true, if_false)
        }
        Node::Call(Function::Int, argument) => number(argument).and(Ok(Type::Integer)),
        Node::Call(_, argument) => number(argument).and(Ok(Type::Float)),
        Node::Aggregate(Aggregate::Mean, items) => numbers(items).and(Ok(Type::Float)),
        Node::Aggregate(_, items) => numbers(items),
        Node::Count(items, test) => {
            numbers(items)?;
            condition(test)?;
            Ok(Type::Integer)
        }
    }
}

fn of_binary(operator: Operator, operands: &[Node; 2]) -> Result<Type> {
    let [left, right] = operands;
    match operator {
        Operator::Or | Operator::And => condition(left).and(condition(right)),
        Operator::Equal | Operator::NotEqual => either(left, right).and(Ok(Type::Boolean)),
        Operator::Coalesce => either(left, right),
        Operator::Arithmetic(arithmetic) => match (arithmetic, numbers(operands)?) {
            (Arithmetic::Divide | Arithmetic::Power, _) => Ok(Type::Float),
            (Arithmetic::Remainder, Type::Float) => Err(error!(
                "`%` takes whole numbers, so a trigger needs int() around it"
            )),
            (_, of_operands) => Ok(of_operands),
        },
    }
}

fn number(node: &Node) -> Result<Type> {
    match type_of(node)? {
        Type::Boolean => Err(error!("it has a condition where a number is needed")),
        found => Ok(found),
    }
}

/// Integer if all of them are.
fn numbers<'a>(nodes: impl IntoIterator<Item = &'a Node>) -> Result<Type> {
    let mut common = Type::Integer;
    for node in nodes {
        if number(node)? != Type::Integer {
            common = Type::Float;
        }
    }
    Ok(common)
}

fn condition(node: &Node) -> Result<Type> {
    match type_of(node)? {
        Type::Boolean => Ok(Type::Boolean),
        _ => Err(error!("it has a number where a condition is needed")),
    }
}

/// The type of a value that may come from either node.
fn either(first: &Node, second: &Node) -> Result<Type> {
    match (type_of(first)?, type_of(second)?) {
        (Type::Nil, other) | (other, Type::Nil) => Ok(other),
        (first, second) if first == second => Ok(first),
        (Type::Boolean, _) | (_, Type::Boolean) => {
            Err(error!("it mixes a condition with a number"))
        }
        _ => Ok(Type::Float),
    }
}
