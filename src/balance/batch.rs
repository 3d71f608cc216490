//! Runs independent jobs in parallel with bounded memory, and delivers their results in order.

use std::sync::Mutex;

use rayon::prelude::*;

/// The maximum number of buffered results per thread.
const BATCH_SIZE_PER_THREAD: u64 = 32;

/// Calls `on_result` with the result of each job in `0..job_count`, in order. A `thread_count` of 0 uses all cores.
/// Each thread reuses one worker from `create_worker`, so a job's result must not depend on earlier jobs.
pub fn run_batch<W: Send, R: Send, E>(
    job_count: u64,
    thread_count: usize,
    create_worker: impl Fn() -> W + Sync,
    run_job: impl Fn(&mut W, u64) -> R + Sync,
    mut on_result: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(thread_count)
        .build()
        .expect("failed to build a thread pool with `thread_count` threads");
    let workers: Vec<Mutex<Option<W>>> = (0..pool.current_num_threads()).map(|_| Mutex::default()).collect();
    let run_on_worker = |job_index| {
        let thread_index = rayon::current_thread_index().unwrap_or(0);
        let mut worker = workers[thread_index].lock().expect("worker mutex is poisoned by a panic in `run_job`");
        run_job(worker.get_or_insert_with(&create_worker), job_index)
    };
    let batch_size = BATCH_SIZE_PER_THREAD * workers.len() as u64;
    for first_index in (0..job_count).step_by(batch_size as usize) {
        let results: Vec<R> = pool.install(|| {
            (first_index..job_count.min(first_index + batch_size)).into_par_iter().map(run_on_worker).collect()
        });
        for result in results {
            on_result(result)?;
        }
    }
    Ok(())
}

/// A binomial proportion: `successes` out of `trials`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rate {
    pub successes: u64,
    pub trials: u64,
}

impl Rate {
    pub fn compute_ratio(self) -> f64 {
        self.successes as f64 / self.trials.max(1) as f64
    }

    /// The 95% Wilson score interval, which remains accurate for ratios near 0 and 1.
    pub fn compute_interval(self) -> (f64, f64) {
        const Z: f64 = 1.96;
        let (ratio, trials) = (self.compute_ratio(), self.trials.max(1) as f64);
        let correction = Z * Z / trials;
        let center = (ratio + correction / 2.0) / (1.0 + correction);
        let margin = Z * (ratio * (1.0 - ratio) / trials + correction / trials / 4.0).sqrt() / (1.0 + correction);
        ((center - margin).clamp(0.0, ratio), (center + margin).clamp(ratio, 1.0))
    }
}

impl std::fmt::Display for Rate {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (low, high) = self.compute_interval();
        write!(f, "{:.1}% (95% interval {:.1} to {:.1}%)", self.compute_ratio() * 100.0, low * 100.0, high * 100.0)
    }
}
