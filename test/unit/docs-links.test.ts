import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { marked } from 'marked';
import { repository } from '../support/heckler';

const inFolder = (folder) =>
  readdirSync(join(repository, folder)).map((name) => join(folder, name));

const examples = inFolder('examples').filter((path) => !path.includes('.'));
const pages = ['.', 'docs', 'demo-tartan', 'examples', ...examples]
  .flatMap(inFolder)
  .filter((path) => path.endsWith('.md'));

function tokensIn(file, ...types) {
  const found = [];
  marked.walkTokens(marked.lexer(readFileSync(file, 'utf8')), (token) => {
    if (types.includes(token.type)) found.push(token);
  });
  return found;
}

/** As GitHub makes it. */
const anchorOf = ({ text }) =>
  text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}_ -]/gu, '')
    .replaceAll(' ', '-');

function leadsSomewhere(href, page) {
  const [path, anchor] = href.split('#').map(decodeURIComponent);
  const target = path ? resolve(dirname(page), path) : page;
  if (!existsSync(target)) return false;
  if (!anchor || !target.endsWith('.md')) return true;
  return tokensIn(target, 'heading').map(anchorOf).includes(anchor);
}

test.each(pages)('the links of %s lead to files and headings that exist', (name) => {
  const page = join(repository, name);
  const links = tokensIn(page, 'link', 'image').map(({ href }) => href);
  const inRepository = links.filter((href) => !URL.canParse(href));
  expect(inRepository.filter((href) => !leadsSomewhere(href, page))).toEqual([]);
});

test.each([
  ['reference.md#words', true],
  ['#architecture', true],
  ['reference.md#no-such-heading', false],
  ['no-such-page.md', false],
])('that %s leads somewhere from the docs is %s', (href, expected) => {
  expect(leadsSomewhere(href, join(repository, 'docs', 'contributing.md'))).toBe(expected);
});
