const { bootstrapWorker } = require('@vendure/core');

bootstrapWorker(require('./config')).then((worker) => worker.startJobQueue());
