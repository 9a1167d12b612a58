"""Small changes to a function's source, of the kinds that students make by mistake."""

import ast

_OPERATORS = {
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Is: [ast.IsNot],
    ast.NotIn: [ast.In],
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.LShift: [ast.RShift],
    ast.RShift: [ast.LShift],
}
# What else is easily written in the place of an expression.
_MIX_UPS = {
    "player": ["1", "2", "3 - player", "state.to_move"],
    "state.to_move": ["1", "2", "3 - state.to_move"],
    "self.player": ["1", "2"],
    "max": ["min"],
    "min": ["max"],
    "alpha": ["beta", "-inf"],
    "beta": ["alpha", "inf"],
    "a": ["alpha"],
    "b": ["beta"],
    "low": ["high"],
    "high": ["low"],
    "visits": ["parent_visits"],
    "parent_visits": ["visits"],
    "playouts": ["30"],
    "c": ["1.4"],
    "table": ["{}"],
    "watchful": ["evaluate"],
    "state.legal_moves()": ["range(7)", "state.legal_moves()[1:]", "state.legal_moves()[:-1]"],
    "state.legal_moves()[0]": ["0", "3", "6", "None"],
}


def mutants(source):
    """Yield the changed line, without its indentation, and the whole changed source."""
    lines, seen = source.split("\n"), {source}
    for node in _nodes_of_bodies(ast.parse(source)):
        for text in _changes(node):
            before = lines[node.lineno - 1][: node.col_offset]
            line = before + text + lines[node.end_lineno - 1][node.end_col_offset :]
            mutant = "\n".join([*lines[: node.lineno - 1], line, *lines[node.end_lineno :]])
            if mutant not in seen:
                seen.add(mutant)
                is_dropped = isinstance(node, ast.stmt) and text == "pass"
                yield (
                    f"without {lines[node.lineno - 1].strip()}" if is_dropped else line.strip(),
                    mutant,
                )


def _nodes_of_bodies(tree):
    """The signature is given to the student, so it stays as it is."""
    (definition,) = tree.body
    return [node for statement in definition.body for node in ast.walk(statement)]


def _changes(node):
    text = ast.unparse
    if isinstance(node, ast.expr) and not isinstance(getattr(node, "ctx", None), ast.Store):
        for other in _MIX_UPS.get(text(node), []):
            yield f"({other})" if " " in other else other
    match node:
        case ast.Constant(value=bool(value)):
            yield str(not value)
        case ast.Constant(value=int(value)):
            yield from (str(value + 1), str(value - 1) if value else "(-1)")
        case ast.Compare(left, [operator], [right]):
            for other in _OPERATORS[type(operator)]:
                yield text(ast.Compare(left, [other()], [right]))
        case ast.BinOp(left, operator, right):
            for other in _OPERATORS.get(type(operator), []):
                yield f"({text(ast.BinOp(left, other(), right))})"
            yield from (f"({text(left)})", f"({text(right)})")
        case ast.BoolOp(operator, values):
            yield text(ast.BoolOp(ast.Or() if isinstance(operator, ast.And) else ast.And(), values))
            for dropped in values:
                yield text(
                    ast.BoolOp(operator, [value for value in values if value is not dropped])
                )
        case ast.UnaryOp(operand=operand) | ast.Call(ast.Name("abs"), [operand]):
            yield f"({text(operand)})"
        case ast.Call(ast.Attribute(state, "after")):
            yield text(state)
        case ast.IfExp(_, first, second):
            yield from (text(first), text(second))
        case ast.If() | ast.AugAssign() | ast.Assign([ast.Subscript() | ast.Attribute()]):
            yield "pass"
        case ast.Break():
            yield "pass"
