// What the page must know of the daemon's rules before it asks. A test in package httpapi holds each to the daemon's own.

/** Sizes are in bytes, and lengths in characters. */
export const limits = {
  attachments: 10,
  attachedBytes: 20 << 20,
  markdownBytes: 64 << 10,
  markdownBatchBytes: 256 << 10,
  markdownBatchTexts: 200,
  searchLength: 500,
  filterLength: 200,
};

/** @type {(thread: import("./records.js").Thread) => (string | undefined)[]} Where a filter of threads looks. */
export const namesOf = thread => [
  thread.name, thread.title, thread.provider, thread.worker, thread.cwd, thread.worktree?.source, thread.worktree?.repository, thread.worktree?.branch, thread.branch,
];
