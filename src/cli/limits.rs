//! The accuracy and the limits of a solve, Ctrl-C, and the progress line.

use fenchel::render::numbers::rounded;
use fenchel::solve::{Options, Progress};
use indicatif::ProgressBar;
use signal_hook::consts::SIGINT;
use std::io::IsTerminal;
use std::num::NonZeroUsize;

use std::time::{Duration, Instant};

/// How long a solve runs before its progress shows, and then between updates.
const QUIET: Duration = Duration::from_millis(500);
const REFRESH: Duration = Duration::from_millis(100);

/// The exit status of a program that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

#[derive(clap::Args)]
pub struct Limits {
    /// The largest relative gap and residuals that count as optimal
    #[arg(long, default_value = "1e-8", value_parser = tolerance, allow_hyphen_values = true)]
    pub tol: f64,
    /// Stop after this many iterations
    #[arg(long, value_name = "COUNT")]
    pub max_iter: Option<usize>,
    /// Stop after this long
    #[arg(long, value_name = "SECONDS", value_parser = duration, allow_hyphen_values = true)]
    pub time_limit: Option<Duration>,
    /// Use at most this many threads [default: one for each core]
    #[arg(long, value_name = "COUNT")]
    pub threads: Option<NonZeroUsize>,
}

pub fn tolerance(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|value| *value > 0.0 && *value < 1.0).ok_or("it must be a number between 0 and 1")
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("it must be a number of seconds")
}

impl Limits {
    /// Call this before any data is read, since reading uses threads too.
    pub fn limit_threads(&self) {
        if let Some(threads) = self.threads {
            let cores = std::thread::available_parallelism().unwrap_or(threads);
            // This fails only if the pool has started already.
            let _ = rayon::ThreadPoolBuilder::new().num_threads(threads.min(cores).get()).build_global();
        }
    }

    /// From now on, Ctrl-C stops the solve with its best bounds, and a second one ends the program.
    pub fn options(&self) -> Options {
        let options = Options {
            tolerance: self.tol,
            max_iterations: self.max_iter,
            time_limit: self.time_limit,
            ..Options::default()
        };
        // Without these handlers Ctrl-C just ends the program, which is no reason not to solve.
        let _ = signal_hook::flag::register_conditional_shutdown(SIGINT, INTERRUPTED, options.interrupt.clone());
        let _ = signal_hook::flag::register(SIGINT, options.interrupt.clone());
        options
    }
}

/// Shows the shrinking gap of a long solve on a terminal, and nothing anywhere else.
pub struct Meter {
    /// When the line is next drawn.
    due: Option<Instant>,
    line: Option<ProgressBar>,
}

impl Meter {
    pub fn start() -> Self {
        Meter { due: std::io::stderr().is_terminal().then(|| Instant::now() + QUIET), line: None }
    }

    pub fn show(&mut self, Progress { iteration, primal, dual }: Progress) {
        self.say(|| {
            let (gap, primal, dual) = (rounded((primal - dual).abs(), 2), rounded(primal, 8), rounded(dual, 8));
            format!("iteration {iteration}: primal {primal}, dual {dual}, gap {gap}")
        });
    }

    pub fn say(&mut self, message: impl FnOnce() -> String) {
        if self.due.is_some_and(|due| Instant::now() >= due) {
            self.due = Some(Instant::now() + REFRESH);
            let line = self.line.get_or_insert_with(ProgressBar::new_spinner);
            line.set_message(message());
            line.tick();
        }
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.line.iter().for_each(ProgressBar::finish_and_clear);
    }
}
