//! Builds expressions in the form that is quickest to evaluate.

use townsfolk_agents::rulebook::{Among, Bond, Expr, Op, Role, Rulebook, Sum, Who};

const ANY: [f32; 2] = [f32::MIN, f32::MAX];

fn as_sum(expr: Expr) -> Sum {
    match expr {
        Expr::Number(constant) => Sum { constant, ..Sum::default() },
        Expr::Slot(slot) => Sum { slots: vec![(slot, 1.0)], ..Sum::default() },
        Expr::Sum(sum) => *sum,
        other => Sum { rest: vec![(other, 1.0)], ..Sum::default() },
    }
}

fn simplest(mut sum: Sum) -> Expr {
    match (sum.constant, &sum.slots[..], &sum.rest[..]) {
        (constant, [], []) => Expr::Number(constant),
        (0.0, &[(slot, 1.0)], []) => Expr::Slot(slot),
        (0.0, [], [(_, 1.0)]) => sum.rest.remove(0).0,
        _ => Expr::Sum(sum.into()),
    }
}

pub(crate) fn plus(left: Expr, right: Expr) -> Expr {
    let (mut sum, other) = (as_sum(left), as_sum(right));
    sum.constant = Op::Times.apply(sum.constant + other.constant, 1.0);
    sum.slots.extend(other.slots);
    sum.rest.extend(other.rest);
    simplest(sum)
}

pub(super) fn times(expr: Expr, factor: f32) -> Expr {
    let mut sum = if factor == 0.0 { Sum::default() } else { as_sum(expr) };
    let weights =
        sum.slots.iter_mut().map(|term| &mut term.1).chain(sum.rest.iter_mut().map(|term| &mut term.1));
    weights.chain([&mut sum.constant]).for_each(|weight| *weight = Op::Times.apply(*weight, factor));
    simplest(sum)
}

/// The values of the side that is no constant for which a comparison holds, and that side.
fn bounds<'a>(op: Op, left: &'a Expr, right: &'a Expr) -> Option<([f32; 2], &'a Expr)> {
    Some(match (op, left, right) {
        (Op::Less, side, &Expr::Number(limit)) => ([ANY[0], limit.next_down()], side),
        (Op::Less, &Expr::Number(limit), side) => ([limit.next_up(), ANY[1]], side),
        (Op::AtMost, side, &Expr::Number(limit)) => ([ANY[0], limit], side),
        (Op::AtMost, &Expr::Number(limit), side) => ([limit, ANY[1]], side),
        (Op::Equal, side, &Expr::Number(value)) | (Op::Equal, &Expr::Number(value), side) => {
            ([value, value], side)
        }
        _ => return None,
    })
}

/// `and` and `or` must be given truths.
pub(super) fn binary(op: Op, left: Expr, right: Expr) -> Expr {
    if let Some((bounds, &Expr::Slot(slot))) = bounds(op, &left, &right) {
        return Expr::Within(slot, bounds);
    }
    match (op, left, right) {
        (_, Expr::Number(left), Expr::Number(right)) => Expr::Number(op.apply(left, right)),
        (Op::Times, Expr::Number(factor), other) | (Op::Times, other, Expr::Number(factor)) => {
            times(other, factor)
        }
        (Op::And | Op::Or, Expr::Number(known), other) | (Op::And | Op::Or, other, Expr::Number(known)) => {
            if (known != 0.0) == (op == Op::And) {
                other
            } else {
                Expr::Number(known)
            }
        }
        (_, left, right) => Expr::Binary(op, [left, right].into()),
    }
}

pub(super) fn not(truth: Expr) -> Expr {
    binary(Op::Equal, truth, Expr::Number(0.0))
}

pub(super) fn choose(truth: Expr, yes: Expr, no: Expr) -> Expr {
    match (truth, yes, no) {
        (Expr::Number(truth), yes, no) => {
            if truth != 0.0 {
                yes
            } else {
                no
            }
        }
        (truth, Expr::Number(weight), Expr::Number(0.0)) => times(truth, weight),
        (truth, yes, no) => Expr::If([truth, yes, no].into()),
    }
}

/// The fewest people outside whom `expr` is sure to be 0, with `role` standing for each. A search
/// then costs what the NPC holds of one bond, and not all that it knows.
pub(super) fn among(expr: &Expr, role: Role, book: &Rulebook) -> Among {
    let holding = |side: &Expr, bounds: Option<[f32; 2]>| match side {
        Expr::Bond(bond, ends)
            if **ends == [Who::Role(Role::Me), Who::Role(role)] && *bond != Bond::INTRODUCED =>
        {
            let rest = book.bonds[usize::from(*bond)].gauge.rest;
            let is_zero_at_rest = bounds.map_or(rest == 0.0, |[low, high]| rest < low || rest > high);
            if is_zero_at_rest { Among::Bond(*bond, bounds.unwrap_or(ANY)) } else { Among::Anyone }
        }
        _ => Among::Anyone,
    };
    match expr {
        Expr::Binary(Op::And | Op::Times, sides) => {
            match sides.each_ref().map(|side| among(side, role, book)) {
                [_, one @ Among::One(_)] | [Among::Anyone, one] | [one, _] => one,
            }
        }
        Expr::Binary(op, sides) => bounds(*op, &sides[0], &sides[1])
            .map_or(Among::Anyone, |(bounds, side)| holding(side, Some(bounds))),
        Expr::If(parts) if matches!(parts[2], Expr::Number(0.0)) => among(&parts[0], role, book),
        Expr::Sum(sum) => match (sum.constant, &sum.slots[..], &sum.rest[..]) {
            (0.0, [], [(term, _)]) => among(term, role, book),
            _ => Among::Anyone,
        },
        Expr::Same(two) => match **two {
            [Who::Role(one), Who::Named(named)] | [Who::Named(named), Who::Role(one)] if one == role => {
                named.who.map_or(Among::Anyone, Among::One)
            }
            _ => Among::Anyone,
        },
        _ => holding(expr, None),
    }
}
