/** Volumes that hold more are not read. */
export const MOST_FILES = 500_000;
const MOST_GIBIBYTES = 10;
export const MOST_FILE_BYTES = MOST_GIBIBYTES * 2 ** 30;

/** Of the user's own folder, the smallest files are copied in case the app changes them, up to this. */
export const MOST_SAFEGUARDED = { files: 20_000, bytes: 256 * 2 ** 20 };

/** The most files that may change between two looks. */
export const MOST_FILE_CHANGES = 10_000;

export const tooManyFiles = (): Error =>
  new Error(`there are more than ${MOST_FILES.toLocaleString('en')} files and folders`);

export const tooManyBytes = (): Error =>
  new Error(`the files take more than ${MOST_GIBIBYTES} GiB`);

export const tooManyFileChanges = (): Error =>
  new Error(`more than ${MOST_FILE_CHANGES.toLocaleString('en')} files changed`);
