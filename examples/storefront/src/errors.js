export class HttpError extends Error {
  expose = true;

  constructor(status, message) {
    super(message);
    this.status = status;
  }
}
