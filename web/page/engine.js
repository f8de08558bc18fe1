// Asks the library, which runs in worker.js, one question at a time.
//
// A question is {name, words, options, files}: a command, its arguments, its flags as [name, value]
// pairs with null for a switch, and the files that the words name, as {path, blob}. An answer is
// {status, json, text}: the exit code, and what the command prints with and without --json. The
// name "kinds" asks instead what each word's file is, as cuvet_file_kind_of tells.

// A question that has run this long is not waited for once another takes its place.
const PATIENCE_MS = 400;

export class Engine {
    constructor() {
        this.worker = null;
        this.running = null;
        this.waiting = null;
    }

    // Resolves to the answer, or to null if it was stopped or another question came first.
    ask(question, onRead = () => {}) {
        this.stop();
        return new Promise((resolve, reject) => {
            this.waiting = {question, onRead, resolve, reject};
            this.next();
        });
    }

    stop() {
        for (const job of [this.waiting, this.running])
            if (job) job.resolve(null);
        this.waiting = null;
        const job = this.running;
        if (!job || job.timer) return;
        job.onRead = () => {};
        job.timer = setTimeout(
            () => this.running === job && this.restart(),
            job.since + PATIENCE_MS - performance.now());
    }

    restart() {
        this.worker.terminate();
        this.worker = this.running = null;
        this.next();
    }

    next() {
        if (this.running || !this.waiting) return;
        if (!this.worker) {
            this.worker = new Worker('worker.js');
            this.worker.onmessage = ({data}) => this.receive(data);
            this.worker.onerror = () => this.receive({failure: 'its code could not be loaded'});
        }
        this.running = {...this.waiting, since: performance.now()};
        this.waiting = null;
        this.worker.postMessage(this.running.question);
    }

    receive({read, answer, failure}) {
        const job = this.running;
        if (read) {
            job.onRead(read);
        } else if (answer) {
            this.running = null;
            job.resolve(answer);
            this.next();
        } else {
            job.reject(new Error(failure));
            this.restart();
        }
    }
}
