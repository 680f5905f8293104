// Prints the named functions of the TypeScript files listed on stdin. The argument is the compiler's folder.
const fs = require("node:fs");
const ts = require(process.argv[2]);

// What a node holds besides its children.
const DETAILS = ["text", "operator", "token", "keywordToken", "isTypeOf", "isTypeOnly"];
const FLAGS = ts.NodeFlags.BlockScoped | ts.NodeFlags.OptionalChain;

function dump(node) {
  if (ts.isParenthesizedExpression(node)) return dump(node.expression);
  if (ts.isParenthesizedTypeNode(node)) return dump(node.type);
  // A leading `|` makes a union of one.
  if (ts.isUnionTypeNode(node) && node.types.length === 1) return dump(node.types[0]);
  const parts = [node.kind, node.flags & FLAGS, ...DETAILS.map((key) => node[key])];
  const field = (child) => Object.keys(node).find((key) => node[key] === child);
  ts.forEachChild(
    node,
    (child) => void parts.push(field(child), dump(child)),
    (list) => void (list.length && parts.push(field(list), list.map(dump))),
  );
  return parts;
}

const holds = (node) => (ts.isVariableDeclaration(node) || ts.isPropertyDeclaration(node)) && node.initializer;

function isFunction(node) {
  if (holds(node)) return ts.isArrowFunction(node.initializer) || ts.isFunctionExpression(node.initializer);
  return ts.isFunctionDeclaration(node) || (ts.isFunctionLike(node) && ts.isClassLike(node.parent));
}

function nameOf(node) {
  if (ts.isConstructorDeclaration(node)) return "constructor";
  return node.name && (node.name.text ?? node.name.getText());
}

// `export const` belongs to the function that it declares.
function code(node) {
  if (!ts.isVariableDeclaration(node)) return dump(node);
  return [node.parent.parent.modifiers?.map(dump), node.parent.flags & FLAGS, dump(node)];
}

function visit(node, path, scope) {
  const name = (isFunction(node) || ts.isClassLike(node) || ts.isModuleDeclaration(node)) && nameOf(node);
  if (name && isFunction(node)) console.log(JSON.stringify([path, scope + name, JSON.stringify(code(node))]));
  ts.forEachChild(node, (child) => visit(child, path, name ? `${scope}${name}.` : scope));
}

for (const path of fs.readFileSync(0, "utf8").split("\n")) {
  const file = ts.createSourceFile(path, fs.readFileSync(path, "utf8"), ts.ScriptTarget.Latest, true);
  if (file.parseDiagnostics.length) throw new Error(`${path} does not parse`);
  visit(file, path, "");
}
