/** What keeps a title from being read at a glance. */
export const problemsOfTitle = (title: string): string[] =>
  [
    title.split(/\s+/).length > 25 && 'more than 25 words',
    /[{[]\s*["{\d]|"\s*:|[{[][}\]]/.test(title) && 'JSON',
    /\b(select\b.*\bfrom|insert into|update \S+ set|delete from)\b/i.test(title) && 'SQL',
    /<\/?[a-z!]|&\w+;/i.test(title) && 'HTML',
  ].flatMap((problem) => (problem ? `${problem} in: ${title}` : []));
