// ESLint rules for the shape of the repository. docs/contributing.md draws the layers.
import { relative } from 'node:path';
import { resolveImport, sourcesIn } from './sources.mjs';

/** A rule that reports each import, of types too, for which `check` gives a message. */
const importRule = (check) => ({
  meta: { schema: false },
  create(context) {
    const { cwd: root, options } = context;
    const from = relative(root, context.filename);
    const visit = ({ source }) => {
      const to = typeof source?.value === 'string' && resolveImport(root, from, source.value);
      const message = to && check({ root, from, to, options });
      if (message) context.report({ node: source, message });
    };
    return {
      'ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration': visit,
    };
  },
});

/** The two entries of one folder at which the paths of two files part. */
function siblingsOf(from, to) {
  const [own, other] = [from.split('/'), to.split('/')];
  const depth = own.findIndex((name, at) => name !== other[at]);
  return [own, other].map((names) => names.slice(0, depth + 1).join('/'));
}

/** Its option lists layers from the top. Folders that share a layer may not import each other. */
const downward = importRule(({ from, to, options: stacks }) => {
  const [own, other] = siblingsOf(from, to);
  for (const layers of stacks) {
    const layerOf = (folder) => layers.findIndex((layer) => [layer].flat().includes(folder));
    if (layerOf(own) < 0 || layerOf(other) < 0 || layerOf(other) > layerOf(own)) continue;
    const place = layerOf(other) === layerOf(own) ? 'beside' : 'above';
    return `${other}/ is ${place} ${own}/, and imports point down only.`;
  }
});

const graphs = new Map();

/** For each folder or file, the siblings that it imports. */
function siblingGraph(root) {
  if (graphs.has(root)) return graphs.get(root);
  const graph = new Map();
  for (const { file, imports } of sourcesIn(root)) {
    for (const [own, other] of imports.map((to) => siblingsOf(file, to)))
      graph.set(own, (graph.get(own) ?? new Set()).add(other));
  }
  graphs.set(root, graph);
  return graph;
}

function shortestWay(graph, start, end) {
  const ways = new Map([[start, [start]]]);
  for (const [place, way] of ways) {
    if (place === end) return way;
    for (const next of graph.get(place) ?? []) if (!ways.has(next)) ways.set(next, [...way, next]);
  }
}

/** Any circle that passes through a folder is refused, also one by way of a file beside it. */
const noCircle = importRule(({ root, from, to }) => {
  const [own, other] = siblingsOf(from, to);
  if (own === from && other === to) return undefined;
  const back = shortestWay(siblingGraph(root), other, own);
  return back && `This import closes a circle: ${[own, ...back].join(' → ')}.`;
});

const uniqueTypeNames = {
  create: (context) => ({
    'Program > ExportNamedDeclaration > .declaration > Identifier.id'(node) {
      if (/Function/.test(node.parent.type)) return;
      const own = relative(context.cwd, context.filename);
      const twin = sourcesIn(context.cwd).find(
        ({ file, types }) => file !== own && types.includes(node.name),
      );
      if (!twin) return;
      const message = `${twin.file} exports a type named ${node.name} too. Give each name one meaning.`;
      context.report({ node, message });
    },
  }),
};

export default { rules: { downward, 'no-circle': noCircle, 'unique-type-names': uniqueTypeNames } };
