// Uploads the files that the user drops, and downloads those that the server has saved.

class Files {
  #connection;
  #say;
  #started = new Set();
  #maxBytes = 0;

  constructor(connection, say) {
    this.#connection = connection;
    this.#say = say;
    const chooser = element('chooser');
    element('open').addEventListener('click', () => chooser.click());
    chooser.addEventListener('change', () => {
      this.#upload([...chooser.files]);
      chooser.value = '';
    });
    for (const type of ['dragover', 'dragleave', 'drop']) {
      addEventListener(type, (event) => {
        event.preventDefault();
        document.body.classList.toggle('dragging', type === 'dragover' && this.#maxBytes > 0);
        if (type === 'drop' && this.#maxBytes > 0) this.#upload([...event.dataTransfer.files]);
      });
    }
  }

  update(status) {
    this.#maxBytes = status.max_upload_bytes;
    element('open').hidden = this.#maxBytes === 0;
    for (const {id, name} of status.downloads) {
      if (this.#started.has(id)) continue;
      this.#started.add(id);
      // The link stays, in case the browser blocks the download.
      Object.assign(element('saved'), {href: this.#connection.url('download', {id}), download: name, textContent: name, hidden: false});
      element('saved').click();
    }
  }

  // A scene may come with its data file, and a snapshot in several parts. Only one of those is opened, last.
  async #upload(files) {
    const isSweep = (file) => /\.json$/i.test(file.name);
    const main = files.find((file) => /\.toml$/i.test(file.name)) ?? files.find((file) => !isSweep(file));
    for (const file of [...files.filter((other) => other !== main), ...(main ? [main] : [])]) {
      try {
        if (file.size > this.#maxBytes)
          throw new Error(`An upload may have at most ${this.#maxBytes / 2 ** 20} MiB. Use --files for a larger file.`);
        this.#say(`Uploading ${file.name}…`, Infinity);
        await this.#connection.request('upload', {name: file.name, open: Number(file === main || isSweep(file))},
                                       {method: 'POST', body: file, timeout: 0, headers: {'Content-Type': 'application/octet-stream'}});
        this.#say('');
      } catch (error) {
        this.#say(`${file.name}: ${error.message}`);
        return;
      }
    }
  }
}

