import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The page's HTML, split where a report puts its data. */
export interface PageDocument {
  policy: string;
  head: string;
  script: string;
}

const ICON =
  "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E" +
  "%3Cpath fill='%237c4ddb' d='M9.5 1 3 9h4l-.5 6L13 7H9z'/%3E%3C/svg%3E";

/** Its policy lets only the page's own script and style run, and only a live page connect. */
export function pageDocument(kind: 'live' | 'report'): PageDocument {
  const script = built('page.js');
  const style = built('page.css');
  const policy = [
    "default-src 'none'",
    `script-src ${hashOf(script)}`,
    `style-src ${hashOf(style)}`,
    'img-src data:',
    `connect-src ${kind === 'live' ? "'self'" : "'none'"}`,
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ].join('; ');
  const head = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Heckler</title>
<link rel="icon" href="${ICON}">
<style>${style}</style>
<div id="page"></div>
<noscript>This page needs JavaScript.</noscript>
`;
  return { policy, head, script: `<script>${script}</script>\n` };
}

function built(name: string): string {
  return readFileSync(join(dirname(require.resolve('heckler/package.json')), 'dist', name), 'utf8');
}

function hashOf(text: string): string {
  return `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
}
