//! Work spread over scoped threads. No pool outlives a call, so `fork()` is safe.

use std::sync::Mutex;

/// Runs `work` on every job, with one thread for each worker's state, the caller's among them.
/// A worker takes the next job when it is free, so results belong in the jobs.
pub fn spread<State: Send, Job>(
    workers: &mut [State],
    jobs: impl ExactSizeIterator<Item = Job> + Send,
    work: impl Fn(&mut State, Job) + Sync,
) {
    let useful = workers.len().min(jobs.len());
    let jobs = Mutex::new(jobs);
    let next_job = || jobs.lock().ok()?.next();
    let drain = |state: &mut State| {
        while let Some(job) = next_job() {
            work(state, job);
        }
    };
    let Some((own, others)) = workers[..useful].split_first_mut() else { return };
    std::thread::scope(|scope| {
        for state in others {
            scope.spawn(|| drain(state));
        }
        drain(own);
    });
}
