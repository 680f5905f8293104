from dataclasses import replace

from tests.code.languages.cases import javascript, typescript

CASE = replace(
    typescript.CASE,
    path="shop.tsx",
    source=typescript.CASE.source + 'export const Badge = ({ n }: Props) => <b title="Cart">{n} items</b>;\n',
    restyled=typescript.CASE.restyled
    + "export const Badge = ({n}: Props) => (\n  <b title='Cart'>\n    {n}{' '}\n    items\n  </b>\n)\n",
    symbols={**typescript.CASE.symbols, "Badge": "function"},
    same=typescript.CASE.same + javascript.SAME_JSX,
    different=typescript.CASE.different + javascript.DIFFERENT_JSX,
)
