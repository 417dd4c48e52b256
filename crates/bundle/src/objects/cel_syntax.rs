//! Parses a CEL rule, and restates the optional syntax in the one form that the interpreter has right.

use std::mem::take;

use kube_cel::cel::common::ast::{CallExpr, EntryExpr, Expr, LiteralValue, operators};
use kube_cel::cel::parser::{Expression, Parser};

pub(super) fn parse(source: &str) -> Option<Expression> {
    let mut expression = Parser::new().enable_optional_syntax(true).parse(source).ok()?;
    restate(&mut expression);
    Some(expression)
}

fn restate(expression: &mut Expression) {
    children(&mut expression.expr).into_iter().for_each(restate);
    match &mut expression.expr {
        // The interpreter fails on `a.?b` without a `b`, and has it right for `a[?'b']`.
        Expr::Call(call) if call.func_name == operators::OPT_SELECT => call.func_name = operators::OPT_INDEX.into(),
        // Only an index carries an optional on, as `a.?b.c` needs.
        Expr::Select(select) if !select.test && is_optional(&select.operand) => {
            let field = Expression { id: 0, expr: Expr::Literal(LiteralValue::String(select.field.as_str().into())) };
            let args = vec![take(&mut *select.operand), field];
            expression.expr = Expr::Call(CallExpr { func_name: operators::INDEX.into(), target: None, args });
        }
        _ => {}
    }
}

fn is_optional(expression: &Expression) -> bool {
    let Expr::Call(call) = &expression.expr else { return false };
    call.func_name == operators::OPT_INDEX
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
