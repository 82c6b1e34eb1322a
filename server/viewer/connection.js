// The public protocol, over a socket that comes back by itself. Any page or Node program can use this file.

/** @typedef {{ type: string, tick: number, [key: string]: any }} Message */

/** A socket that has sent nothing for this many milliseconds, not even a heartbeat, is dead. */
const SILENCE = 8000;
const RETRY = 1000;

export class Refusal extends Error {
  /** @param {string} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

export class Connection {
  /** @type {Map<string, ((message: Message) => void)[]>} */
  #listeners = new Map();
  /** @type {Map<number, { resolve: (value: any) => void, reject: (error: Error) => void }>} */
  #waiting = new Map();
  /** @type {WebSocket | undefined} */
  #socket;
  #url;
  #Socket;
  #next = 1;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /**
   * @param {string | URL} url The address of `/ws`, with any `token`, `role` and `session`.
   * @param {typeof WebSocket} Socket
   */
  constructor(url, Socket = WebSocket) {
    this.#url = new URL(url);
    this.#Socket = Socket;
    this.#open();
  }

  #open() {
    const socket = (this.#socket = new this.#Socket(this.#url));
    const lose = () => {
      this.close();
      this.#tell({ type: "closed", tick: 0 });
      this.#timer = setTimeout(() => this.#open(), RETRY);
    };
    this.#timer = setTimeout(lose, SILENCE);
    socket.onerror = () => {};
    socket.onclose = lose;
    socket.onmessage = ({ data }) => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(lose, SILENCE);
      this.#take(JSON.parse(data));
    };
  }

  /** @param {Message} message */
  #take(message) {
    if (message.type === "hello") this.#url.searchParams.set("session", message.session);
    const waiting = this.#waiting.get(message.id);
    this.#waiting.delete(message.id);
    if (message.type === "result") waiting?.resolve(message.value);
    else waiting?.reject(new Refusal(message.code, message.message));
    this.#tell(message);
  }

  /** @param {Message} message */
  #tell(message) {
    for (const type of [message.type, "*"]) this.#listeners.get(type)?.forEach((listener) => listener(message));
  }

  /**
   * Calls `listener` for each message of a type, or with `*` of any. `closed` is told when the socket is lost.
   * @param {string} type
   * @param {(message: Message) => void} listener
   */
  on(type, listener) {
    this.#listeners.set(type, [...(this.#listeners.get(type) ?? []), listener]);
  }

  /**
   * Waits for the next message of a type that passes a test.
   * @param {string} type
   * @param {(message: Message) => boolean} isWanted
   * @returns {Promise<Message>}
   */
  next(type, isWanted = () => true) {
    return new Promise((resolve) => {
      /** @param {Message} message */
      const listener = (message) => {
        if (!isWanted(message)) return;
        this.#listeners.set(type, this.#listeners.get(type)?.filter((other) => other !== listener) ?? []);
        resolve(message);
      };
      this.on(type, listener);
    });
  }

  /**
   * Sends a command, and gives the value of its result. It throws a `Refusal`.
   * @param {string} type
   * @param {Record<string, unknown>} fields
   * @returns {Promise<any>}
   */
  ask(type, fields = {}) {
    return new Promise((resolve, reject) => {
      if (this.#socket?.readyState !== this.#Socket.OPEN) throw new Refusal("closed", "there is no connection");
      this.#waiting.set(this.#next, { resolve, reject });
      this.#socket.send(JSON.stringify({ type, id: this.#next++, ...fields }));
    });
  }

  /** Closes it for good. */
  close() {
    clearTimeout(this.#timer);
    if (this.#socket) Object.assign(this.#socket, { onclose: null, onmessage: null }).close();
    this.#socket = undefined;
    this.#waiting.forEach(({ reject }) => reject(new Refusal("closed", "the connection was lost")));
    this.#waiting.clear();
  }
}
