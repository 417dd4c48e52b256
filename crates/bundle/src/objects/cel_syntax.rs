//! Parses a CEL rule, and rewrites what the `cel` crate evaluates wrongly into forms that it evaluates rightly.
//!
//! Each workaround covers a fault of `cel` 0.13.0. The tests below fail once a later version has mended one.

use std::mem::{replace, take};
use std::sync::LazyLock;

use kube_cel::cel::common::ast::{CallExpr, ComprehensionExpr, EntryExpr, Expr, LiteralValue, operators};
use kube_cel::cel::parser::{Expression, Parser};
use regex::{Captures, Regex};

use super::cel_functions::{ALL, EQUALS, EXISTS};

/// The functions that the interpreter also takes as methods of their first argument.
const ALSO_METHODS: [&str; 6] = ["double", "int", "matches", "size", "string", "uint"];

/// How deep operations may nest. This is the default of the API server's parser, cel-go.
const MAX_DEPTH: usize = 250;

/// The error says why the rule cannot be run, to follow "because".
pub(super) fn parse(source: &str) -> Result<Expression, String> {
    const UNPARSABLE: &str = "calicogen cannot parse it";
    let operators = operators_in(source);
    // 0.13.0 limits only the nesting of brackets, and overflows the stack on a long chain such as `a + b + ...`.
    if depth(&operators) > MAX_DEPTH {
        return Err(format!("it chains or nests more than {MAX_DEPTH} operations"));
    }
    // 0.13.0 reads `!!a` as `!a`, and `--a` as `-a`. In `a - -b` the first sign is a subtraction.
    let negates_twice = |(at, _)| !operators[..at].ends_with([OPERAND, ')', ']']) || operators[at..].starts_with("---");
    if operators.contains("!!") || operators.match_indices("--").any(negates_twice) {
        return Err(UNPARSABLE.to_owned());
    }
    let mut expression = Parser::new().enable_optional_syntax(true).parse(source).map_err(|_| UNPARSABLE)?;
    rewrite(&mut expression);
    Ok(expression)
}

/// Stands for a name or a literal among the operators of a rule.
const OPERAND: char = 'x';

/// The rule without white space and comments, with [`OPERAND`] for each name and literal, and `=` for each comparison.
fn operators_in(source: &str) -> String {
    // Longer quotes come first. A raw string has no escapes.
    const TOKENS: &str = r#"(?sx) (?<skipped> \s+ | //[^\n]* ) | (?<comparison> [=!<>]= | in\b ) | (?<operand>
        [bB]?[rR] (?: """.*?""" | '''.*?''' | "[^"]*" | '[^']*' )
        | """(?:\\.|[^\\])*?""" | '''(?:\\.|[^\\])*?''' | "(?:\\.|[^\\"])*" | '(?:\\.|[^\\'])*' | \w+ )"#;
    #[allow(clippy::expect_used, reason = "the pattern is a constant, and the tests compile it")]
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(TOKENS).expect("a valid pattern"));
    let replacement = |token: &Captures<'_>| match (token.name("operand"), token.name("comparison")) {
        (Some(_), _) => OPERAND.to_string(),
        (_, Some(_)) => "=".to_owned(),
        _ => String::new(),
    };
    TOKEN.replace_all(source, replacement).into_owned()
}

/// An upper bound on the depth of the syntax tree, but for `&&` and `||`, whose terms the parser balances.
fn depth(operators: &str) -> usize {
    /// What one pair of brackets holds: terms, each a chain of operators over operands that may be brackets too.
    #[derive(Default)]
    struct Level {
        chain: usize,
        deepest_operand: usize,
        deepest_term: usize,
    }
    let depth_of = |level: &Level| level.deepest_term.max(level.chain + level.deepest_operand);
    let (mut level, mut outer) = (Level::default(), Vec::new());
    for operator in operators.chars() {
        match operator {
            OPERAND => {}
            '(' | '[' | '{' => outer.push(take(&mut level)),
            ')' | ']' | '}' => {
                let inner = replace(&mut level, outer.pop().unwrap_or_default());
                level.deepest_operand = level.deepest_operand.max(depth_of(&inner));
                level.chain += 1;
            }
            ',' | '&' | '|' => level = Level { deepest_term: depth_of(&level), ..Level::default() },
            _ => level.chain += 1,
        }
    }
    outer.iter().chain([&level]).map(depth_of).sum()
}

fn rewrite(expression: &mut Expression) {
    children(&mut expression.expr).into_iter().for_each(rewrite);
    match &mut expression.expr {
        // 0.13.0 fails on `a.?b` without a `b`, and has it right for `a[?'b']`.
        Expr::Call(call) if call.func_name == operators::OPT_SELECT => call.func_name = operators::OPT_INDEX.into(),
        // For the `==` of 0.13.0, no two optionals are equal.
        Expr::Call(call) if call.func_name == operators::EQUALS && call.args.iter().any(is_optional) => {
            call.func_name = EQUALS.into();
        }
        Expr::Call(call) if call.func_name == operators::NOT_EQUALS && call.args.iter().any(is_optional) => {
            let equal = call_of(EQUALS, take(&mut call.args));
            *expression = call_of(operators::LOGICAL_NOT, vec![equal]);
        }
        // In `size(a)`, 0.13.0 hides why `a` failed, which may be no fault of the object. In `a.size()` it does not.
        Expr::Call(call) if call.target.is_none() && ALSO_METHODS.contains(&call.func_name.as_str()) => {
            call.target = (!call.args.is_empty()).then(|| Box::new(call.args.remove(0)));
        }
        // 0.13.0 fails on a field of an optional, as in `a.?b.c`, and has it right for `a.?b['c']`.
        Expr::Select(select) if !select.test && is_optional(&select.operand) => {
            let field = Expression { id: 0, expr: Expr::Literal(LiteralValue::String(select.field.as_str().into())) };
            *expression = call_of(operators::INDEX, vec![take(&mut *select.operand), field]);
        }
        Expr::Comprehension(each) => {
            if let Some(call) = as_quantifier(each) {
                *expression = call;
            }
        }
        _ => {}
    }
}

/// In 0.13.0, `all` and `exists` give up at the first item that the test fails on.
fn as_quantifier(each: &mut ComprehensionExpr) -> Option<Expression> {
    let Expr::Call(step) = &mut each.loop_step.expr else { return None };
    let function = match step.func_name.as_str() {
        operators::LOGICAL_AND => ALL,
        operators::LOGICAL_OR => EXISTS,
        _ => return None,
    };
    let test = step.args.pop()?;
    let name = Expression { id: 0, expr: Expr::Ident(take(&mut each.iter_var)) };
    let target = Some(Box::new(take(&mut each.iter_range)));
    Some(Expression {
        id: 0,
        expr: Expr::Call(CallExpr { func_name: function.into(), target, args: vec![name, test] }),
    })
}

fn call_of(function: &str, args: Vec<Expression>) -> Expression {
    Expression { id: 0, expr: Expr::Call(CallExpr { func_name: function.into(), target: None, args }) }
}

fn is_optional(expression: &Expression) -> bool {
    let Expr::Call(call) = &expression.expr else { return false };
    let is_constructor =
        matches!(&call.target.as_deref(), Some(Expression { expr: Expr::Ident(name), .. }) if name == "optional");
    is_constructor
        || call.func_name == operators::OPT_INDEX
        || (call.func_name == operators::INDEX && call.args.first().is_some_and(is_optional))
}

fn children(expr: &mut Expr) -> Vec<&mut Expression> {
    match expr {
        Expr::Call(call) => call.target.as_deref_mut().into_iter().chain(&mut call.args).collect(),
        Expr::Select(select) => vec![&mut select.operand],
        Expr::List(list) => list.elements.iter_mut().collect(),
        Expr::Comprehension(each) => {
            vec![&mut each.iter_range, &mut each.accu_init, &mut each.loop_cond, &mut each.loop_step, &mut each.result]
        }
        Expr::Map(map) => {
            let pairs = map.entries.iter_mut().filter_map(|entry| match &mut entry.expr {
                EntryExpr::MapEntry(pair) => Some([&mut pair.key, &mut pair.value]),
                EntryExpr::StructField(_) => None,
            });
            pairs.flatten().collect()
        }
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use kube_cel::KubeCelExt;
    use kube_cel::cel::{Context, ExecutionError, ResolveResult, Value};

    use super::super::cel_functions;
    use super::*;

    fn upstream(source: &str) -> ResolveResult {
        let expression = Parser::new().enable_optional_syntax(true).parse(source).unwrap();
        Value::resolve(&expression, &Context::default().with_all())
    }

    fn ours(source: &str) -> ResolveResult {
        Value::resolve(&parse(source).unwrap(), &cel_functions::all())
    }

    #[test]
    fn each_rewrite_and_function_is_still_needed() {
        let holds = [
            "{'a': 1}.?b.orValue(2) == 2",
            "optional.of(1) == optional.of(1)",
            "!(optional.of(1) != optional.of(1))",
            "{'a': {'b': 1}}[?'a'].b.orValue(2) == 1",
            "[{}, {'a': 1}].exists(item, item.a == 1)",
            "![{}, {'a': 2}].all(item, item.a == 1)",
            "'ä'.size() == 1",
            r"!'ä'.matches(r'\w')",
            "dyn(1) == 1",
            "type(1) == int",
        ];
        let undeclared = ("size(a)", Err(ExecutionError::undeclared_reference("a")));
        for (source, right) in holds.map(|source| (source, Ok(Value::Bool(true)))).into_iter().chain([undeclared]) {
            assert_eq!(ours(source), right, "{source}");
            assert_ne!(upstream(source), right, "`cel` has mended `{source}`: drop the workaround");
        }
    }

    #[test]
    fn a_double_negation_is_still_misread() {
        for source in ["!!true", "! !true", "--(1) == 1"] {
            assert!(parse(source).is_err(), "{source}");
            assert_eq!(upstream(source), Ok(Value::Bool(false)), "`cel` has mended `{source}`: drop the workaround");
        }
        assert_eq!(ours("'a--b!!'.contains('--') && 1 - -1 == 2"), Ok(Value::Bool(true)));
    }

    #[test]
    fn the_parser_still_sets_no_limit_on_a_chain() {
        assert!(Parser::new().max_recursion_depth(3).parse("1 + 1 + 1 + 1 + 1 + 1 + 1").is_ok());
    }

    #[test]
    fn depth_counts_chains_through_brackets_and_not_lists_or_text() {
        for (source, expected) in [
            ("a + b + c", 2),
            ("(a + b + c) + d + e", 5),
            ("a in b <= c", 2),
            ("[a, b, c] || d || e", 1),
            ("r'\\' + '+\\'+'", 1),
        ] {
            assert_eq!(depth(&operators_in(source)), expected, "{source}");
        }
    }
}
