//! Fused rules that a run does not wait for. It starts in the reducer, which takes them up at its next calls.

use std::sync::{Arc, Once, OnceLock};
use std::thread;

use crossbeam::channel::Sender;
use parking_lot::Mutex;

use super::pause::Pause;
use super::{Processor, Source, cached, flags, load};
use bend_net::Book;
use bend_runtime::Error;
use bend_runtime::schedule::{FusedRules, RuleSource};
use bend_toolchain::{Builder, CancelGuard, Language, Product};

/// The interactions that one worker does before the compiler is started, which take some tens of milliseconds. A
/// shorter run has nothing to gain.
const WARM_UP: u64 = 4_000_000;
/// Further interactions for each wire of the Book, since a large one costs the compiler more.
const WARM_UP_PER_WIRE: u64 = 500;
/// Set to a number of interactions, this makes a run swap just then, whatever the cache holds or the compiler takes.
const SWAP_VARIABLE: &str = "BEND_SWAP_AT";

/// What a run hears of its rules.
pub enum News {
    Compiling,
    /// The run stays in the reducer.
    Failed(Error),
}

pub struct Tiered {
    delivery: Arc<Delivery>,
    /// In interactions.
    due: u64,
    /// Whether the workers stand still from then until the rules have come.
    waits: bool,
    ordered: Once,
    guard: Mutex<Option<CancelGuard>>,
}

/// What the thread that waits for the builder needs.
struct Delivery {
    source: Source,
    rules: OnceLock<FusedRules>,
    news: Sender<News>,
    pause: Pause,
}

impl Tiered {
    pub fn new(book: &Book, news: Sender<News>) -> Result<Tiered, Error> {
        let swap_at = std::env::var_os(SWAP_VARIABLE).map(|text| {
            let number = text.to_str().and_then(|text| text.parse().ok());
            number.ok_or_else(|| Error::Platform(format!("{SWAP_VARIABLE} must be a number, and is {text:?}")))
        });
        let (swap_at, source) = (swap_at.transpose()?, Source::of(book));
        let rules = cached(&source)?.filter(|_| swap_at.is_none()).map_or_else(OnceLock::new, OnceLock::from);
        let wires: usize = book.defs.iter().map(|def| def.wires.len()).sum();
        Ok(Tiered {
            delivery: Arc::new(Delivery { source, rules, news, pause: Pause::default() }),
            due: swap_at.unwrap_or(WARM_UP + WARM_UP_PER_WIRE * wires as u64),
            waits: swap_at.is_some(),
            ordered: Once::new(),
            guard: Mutex::default(),
        })
    }

    /// A build that is still going finishes by itself after a run that has ended well, so that the next has its rules.
    pub fn end(&self, is_success: bool) {
        if let Some(guard) = self.guard.lock().take().filter(|_| is_success) {
            guard.release();
        }
    }

    fn order(&self) -> std::io::Result<()> {
        let (builder, guard) =
            Builder::start(Language::C, Product::SharedLibrary, &self.delivery.source.text, &flags(Processor::Native))?;
        *self.guard.lock() = Some(guard);
        _ = self.delivery.news.send(News::Compiling);
        let delivery = Arc::clone(&self.delivery);
        let receiver = thread::Builder::new().name("builder".into()).spawn(move || delivery.receive(builder))?;
        if self.waits {
            _ = receiver.join();
        }
        Ok(())
    }
}

impl Delivery {
    fn receive(&self, builder: Builder) {
        self.pause.begin(bend_toolchain::unit_count(&self.source.text));
        // The builder's answer serves if the cache does not.
        let library = builder.wait().map_err(Error::platform);
        match library.and_then(|library| cached(&self.source)?.map_or_else(|| load(&library), Ok)) {
            Ok(rules) => _ = self.rules.set(rules),
            Err(error) => _ = self.news.send(News::Failed(error)),
        }
        self.pause.end();
    }
}

impl RuleSource for Tiered {
    fn rules(&self, interactions: u64) -> Option<&FusedRules> {
        if interactions >= self.due && self.delivery.rules.get().is_none() {
            self.ordered.call_once(|| {
                if let Err(error) = self.order() {
                    let error = Error::Platform(format!("cannot start a build: {error}"));
                    _ = self.delivery.news.send(News::Failed(error));
                }
            });
            self.delivery.pause.give_way();
        }
        self.delivery.rules.get()
    }
}
