//! Transactions, and what renderers are handed.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Barrier};

use calicogen_core::Document;
use calicogen_policy::Model;
use calicogen_policy::configurator::{Configurator, Options, RenderError, Renderer};
use calicogen_policy::objects::{Name, Object, Pod};
use calicogen_policy::read::Reader;
use calicogen_policy::tables::{Change, Tables};
use serde_json::{Value, json};

use crate::random::{Random, state_of};

/// Passes each change on, and fails the commits whose numbers it is given.
struct Recorder {
    changes: Sender<Change>,
    failing: Vec<usize>,
    commits: usize,
}

impl Renderer for Recorder {
    fn name(&self) -> &str {
        "recorder"
    }

    fn commit(&mut self, change: &Change) -> Result<(), RenderError> {
        self.commits += 1;
        if self.failing.contains(&self.commits) {
            return Err("the data plane is away".into());
        }
        Ok(self.changes.send(change.clone())?)
    }
}

fn record(configurator: &mut Configurator<'_>, failing: &[usize]) -> Receiver<Change> {
    let (changes, received) = mpsc::channel();
    configurator.register(Recorder { changes, failing: failing.to_vec(), commits: 0 });
    received
}

fn object(value: &Value) -> Object {
    Reader::default().read(&Document::unwritten(value.clone())).unwrap()
}

fn pod(app: &str, host: u8) -> Object {
    let (labels, addresses) = ([("app", app)].into_iter().collect(), vec![[10, 0, 0, host].into()]);
    Object::Pod(Pod { labels, addresses, ..Pod::new(Name::new("shop", &format!("{app}-{host}"))) })
}

fn api_policy(port: u16) -> Object {
    let rule = json!({"action": "Allow", "protocol": "TCP", "source": {"selector": "app == 'web'"}, "destination": {"ports": [port]}});
    object(&json!({
        "apiVersion": "projectcalico.org/v3",
        "kind": "NetworkPolicy",
        "metadata": {"name": "api", "namespace": "shop"},
        "spec": {"selector": "app == 'api'", "ingress": [rule]},
    }))
}

fn put(configurator: &mut Configurator<'_>, objects: impl IntoIterator<Item = Object>) -> Result<(), String> {
    let mut transaction = configurator.transaction();
    objects.into_iter().for_each(|object| transaction.put(object));
    transaction.commit().map_err(|error| error.to_string())
}

/// How many sets, chains, tables and pods a change touches.
fn size(change: &Change) -> [usize; 4] {
    [
        change.sets.updated.len() + change.sets.removed.len(),
        change.chains.updated.len() + change.chains.removed.len(),
        change.tables.updated.len() + change.tables.removed.len(),
        change.pods.updated.len() + change.pods.removed.len(),
    ]
}

#[test]
fn a_commit_hands_over_only_what_changed() {
    let mut configurator = Configurator::new(Options::default());
    let changes = record(&mut configurator, &[]);
    put(&mut configurator, [pod("api", 1), pod("web", 2), api_policy(80)]).unwrap();
    assert!(changes.try_recv().unwrap().resync);

    put(&mut configurator, [pod("web", 9)]).unwrap();
    let change = changes.try_recv().unwrap();
    assert_eq!((change.resync, size(&change)), (false, [1, 0, 0, 1]));
    let set = &change.sets.updated[0];
    assert_eq!(set.after.without(set.before.as_ref().unwrap())[0].addresses.to_string(), "10.0.0.9");

    put(&mut configurator, [api_policy(81)]).unwrap();
    assert_eq!(size(&changes.try_recv().unwrap()), [0, 1, 0, 0]);

    put(&mut configurator, [api_policy(81), pod("web", 9)]).unwrap();
    configurator.transaction().put(pod("never-committed", 7));
    assert!(changes.try_recv().is_err());

    let mut transaction = configurator.transaction();
    transaction.remove_pod(Name::new("shop", "api-1"));
    transaction.commit().unwrap();
    let change = changes.try_recv().unwrap();
    assert_eq!(size(&change), [1, 1, 1, 1]);
    assert_eq!(change.pods.removed[0].1.addresses[0].to_string(), "10.0.0.1");
}

#[test]
fn a_resync_without_pods_still_clears_the_renderers() {
    let mut configurator = Configurator::new(Options::default());
    let changes = record(&mut configurator, &[]);
    put(&mut configurator, [pod("api", 1), api_policy(80)]).unwrap();
    configurator.resync().commit().unwrap();
    let last = changes.try_iter().last().unwrap();
    assert_eq!((last.resync, size(&last)), (true, [0; 4]));
}

#[test]
fn a_failed_renderer_is_reported_and_resynced_while_the_others_go_on() {
    for parallel in [false, true] {
        let mut configurator = Configurator::new(Options { parallel, ..Options::default() });
        let [failing, sound, _also_failing] = [&[2][..], &[], &[2]].map(|failing| record(&mut configurator, failing));
        put(&mut configurator, [pod("api", 1)]).unwrap();
        let error = put(&mut configurator, [pod("web", 2)]).unwrap_err();
        assert_eq!(error.matches("the renderer recorder failed: the data plane is away").count(), 2);
        put(&mut configurator, []).unwrap();
        let resyncs = |changes: &Receiver<Change>| Vec::from_iter(changes.try_iter().map(|change| change.resync));
        assert_eq!((resyncs(&failing), resyncs(&sound)), (vec![true, true], vec![true, false]));
    }
}

#[test]
fn parallel_renderers_run_at_the_same_time() {
    struct Meeting(Arc<Barrier>, Sender<bool>);
    impl Renderer for Meeting {
        fn name(&self) -> &str {
            "meeting"
        }

        fn commit(&mut self, _: &Change) -> Result<(), RenderError> {
            Ok(self.1.send(self.0.wait().is_leader())?)
        }
    }
    let (barrier, (sender, met)) = (Arc::new(Barrier::new(2)), mpsc::channel());
    std::thread::spawn(move || {
        let mut configurator = Configurator::new(Options { parallel: true, ..Options::default() });
        (0..2).for_each(|_| configurator.register(Meeting(barrier.clone(), sender.clone())));
        configurator.resync().commit().unwrap();
    });
    assert!(met.recv_timeout(std::time::Duration::from_secs(60)).is_ok());
}

#[test]
fn a_series_of_commits_ends_where_one_resync_would() {
    for seed in 0..60 {
        let mut random = Random(seed);
        let mut configurator = Configurator::new(Options { parallel: seed % 2 == 0, ..Options::default() });
        let (changes, mut copy) = (record(&mut configurator, &[]), Tables::default());
        let mut present: Vec<(_, Value)> = Vec::new();
        for _ in 0..8 {
            let is_resync = random.one_in(6);
            let mut transaction = if is_resync { configurator.resync() } else { configurator.transaction() };
            present.retain(|_| !is_resync);
            for value in random.cluster() {
                let (key, choice) = (object(&value).key(), random.below(4));
                // One object in four is left alone, one is removed, and two are put.
                if choice == 3 {
                    continue;
                }
                present.retain(|(other, _)| *other != key);
                if choice == 0 {
                    transaction.remove(key);
                } else {
                    transaction.put(object(&value));
                    present.push((key, value));
                }
            }
            transaction.commit().unwrap();
            changes.try_iter().for_each(|change| copy.apply(&change));
            assert_eq!(
                copy,
                Tables::compile(
                    &Model::new(&state_of(&Vec::from_iter(present.iter().map(|(_, value)| value.clone())))),
                    None
                ),
                "seed {seed}"
            );
        }
    }
}
