//! The blocks of a recording, spread over threads.
//!
//! One queue holds two kinds of job: making a block's model, and classifying a few of its frames.
//! A job waits only for a model whose job is earlier in the queue, so none waits for ever, and
//! models are queued ahead of their frames, so few wait at all.

use std::sync::OnceLock;

use rima_core::glottis::{BLOCK_FRAMES, Block, Method, blocks};
use rima_core::{Pixel, Result, Run, Video};

use super::decided::Decided;
use super::driver::Driver;
use crate::support::threads::spread;

/// Few enough that threads end together, and enough to outweigh taking a job.
const JOB_FRAMES: usize = 30;

pub struct Batch<P: Pixel, M: Method<P>> {
    method: M,
    threads: usize,
    workers: Vec<Worker<P, M>>,
    /// The model of the latest block.
    model: Option<M::Model>,
    frames_done: usize,
}

/// One thread's memory, made on first use.
struct Worker<P: Pixel, M: Method<P>> {
    survey: Option<M::Survey>,
    scratch: Option<M::Scratch>,
    mask: Vec<Run>,
}

/// Where a model is awaited. It gets `None` if the job that was to make it panicked.
type Slot<Model> = OnceLock<Option<Model>>;

struct Promise<'a, Model>(&'a Slot<Model>);

impl<Model> Drop for Promise<'_, Model> {
    fn drop(&mut self) {
        self.0.get_or_init(|| None);
    }
}

enum Job<'a, P, Model> {
    Learn { block: Video<'a, P>, previous: &'a Slot<Model>, next: &'a Slot<Model> },
    Classify { frames: Video<'a, P>, model: &'a Slot<Model>, age: usize, decided: &'a mut Decided },
}

impl<P: Pixel, M: Method<P>> Batch<P, M> {
    pub fn new(method: M, threads: usize) -> Self {
        let model = Some(method.new_model());
        Self { method, threads: threads.max(1), workers: Vec::new(), model, frames_done: 0 }
    }
}

impl<P: Pixel, M: Method<P>> Driver<P> for Batch<P, M> {
    fn push(&mut self, video: Video<'_, P>, decided: &mut Decided) -> Result<()> {
        if self.frames_done == 0 {
            self.method.check(video)?;
        }
        let blocks: Vec<_> = blocks(video, self.frames_done)?.collect();
        let mut models = vec![Slot::from(self.model.take())];
        models.extend(blocks.iter().filter(|block| block.has_own_model).map(|_| Slot::new()));
        let job_count = blocks.iter().map(|block| block.video.len().div_ceil(JOB_FRAMES)).sum();
        let mut parts: Vec<_> = (0..job_count).map(|_| Decided::default()).collect();

        let threads = self.threads.min(job_count);
        while self.workers.len() < threads {
            self.workers.push(Worker { survey: None, scratch: None, mask: Vec::new() });
        }
        let jobs = queue(&blocks, &models, &mut parts, threads);
        spread(&mut self.workers[..threads], jobs.into_iter(), |worker, job| {
            worker.run(&self.method, job);
        });

        parts.into_iter().for_each(|part| decided.append(part));
        self.model = models.pop().and_then(Slot::into_inner).flatten();
        self.frames_done += video.len();
        Ok(())
    }
}

/// The jobs, with each thread's worth of models ahead of the frames. `models` starts with the
/// model before these blocks.
fn queue<'a, P: Pixel, Model>(
    blocks: &[Block<'a, P>],
    models: &'a [Slot<Model>],
    parts: &'a mut [Decided],
    threads: usize,
) -> Vec<Job<'a, P, Model>> {
    // Only the last block can lack a model of its own, so the others pair up in order.
    let mut learning = blocks.iter().zip(models.windows(2)).map(|(block, pair)| Job::Learn {
        block: block.video,
        previous: &pair[0],
        next: &pair[1],
    });
    let mut jobs: Vec<_> = learning.by_ref().take(threads).collect();
    let mut parts = parts.iter_mut();
    for (index, block) in blocks.iter().enumerate() {
        let model = &models[index + usize::from(block.has_own_model)];
        let starts = (0..block.video.len()).step_by(JOB_FRAMES);
        jobs.extend(starts.zip(&mut parts).map(|(start, decided)| {
            let frames = block.video.slice(start..start + JOB_FRAMES);
            Job::Classify { frames, model, age: block.age + start, decided }
        }));
        jobs.extend(learning.next());
    }
    jobs
}

impl<P: Pixel, M: Method<P>> Worker<P, M> {
    fn run(&mut self, method: &M, job: Job<'_, P, M::Model>) {
        let scratch = self.scratch.get_or_insert_with(|| method.new_scratch());
        match job {
            Job::Learn { block, previous, next } => {
                let promise = Promise(next);
                let survey = self.survey.get_or_insert_with(|| method.new_survey(BLOCK_FRAMES));
                method.survey_whole(block, survey, scratch);
                let mut model = method.new_model();
                let Some(previous) = previous.wait() else { return };
                method.join_whole(block, survey, previous, &mut model, scratch);
                promise.0.get_or_init(|| Some(model));
            }
            Job::Classify { frames, model, age, decided } => {
                let Some(model) = model.wait() else { return };
                for index in 0..frames.len() {
                    let frame = frames.frame(index);
                    let verdict =
                        method.classify(model, frame, age + index, scratch, &mut self.mask);
                    decided.push(&self.mask, verdict);
                }
            }
        }
    }
}
