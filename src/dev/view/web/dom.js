// Making elements. Nothing from a user's file is ever markup: strings become text nodes.
'use strict';

const byId = (id) => document.getElementById(id);
const clamped = (value, least, most) => Math.max(least, Math.min(most, value));
const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  for (const child of children) made.append(child);
  return made;
}

function button(className, label, onclick, title = '') {
  return Object.assign(element('button', className, label), {onclick, title});
}

const wordsOf = (...patterns) => new RegExp(patterns.join('|'), 'g');
const NUMBER = '(?<number>-?\\b(\\d[\\d.]*(e[-+]?\\d+)?|true|false|inf|nan)\\b)';
const UIR_WORDS = wordsOf(
    '(?<comment>#.*)', '(?<name>%\\w+)', '(?<cut>%…\\w*)', '(?<keyword>(?<=%…?\\w+\\s*=\\s*|\\()[a-z]\\w*)',
    '(?<key>\\b[a-z]\\w*=)', NUMBER);
const OUTLINE_WORDS = wordsOf(
    '(?<keyword>^(for|buffer|assert|return)\\b(?! [=+]))', '(?<name>\\b\\w+(?=\\[))',
    '(?<axis>(?<=< \\w+ )(upcast|thread|global|local|warp|device|mma)(?=[,:]))', '(?<key>\\b\\w+(?=\\())',
    NUMBER);
const C_WORDS = wordsOf(
    '(?<comment>//.*|/\\*.*?\\*/)', '(?<key>^\\s*#\\s*\\w+)', '(?<number>\\b\\d[\\w.]*)',
    '(?<keyword>\\b(for|if|else|return|static|inline|const|typedef|restrict|template|typename|__\\w+__|__sync\\w+)\\b)',
    '(?<name>\\b(void|float|int|bool|char|\\w+_t|[fiu]32x\\d+|threadIdx|block(Idx|Dim))\\b)');

// A model's names are long paths, and a file's digest says nothing to a reader.
const lastWords = (name) => `%…${name.replace('_output_0', '').slice(-22).replace(/^[^_]*_/, '')}`;
const elided = (text) =>
    text.replace(/=([0-9a-f]{6})[0-9a-f]{58}\b/g, '=$1…').replace(/%\w{32,}/g, lastWords);

function highlighted(text, words) {
  const code = element('code');
  let done = 0;
  for (const match of text.matchAll(words)) {
    const kind = Object.keys(match.groups).find((name) => match.groups[name]);
    code.append(text.slice(done, match.index), element('span', kind, match[0]));
    done = match.index + match[0].length;
  }
  code.append(text.slice(done));
  return code;
}
