// Written by tests/tools/freeze_rust.py. This file never changes.

use super::any;

check! { use calicogen_policy::{Doubt, LIVE_KINDS, Model, RULES, State, check, configurator, expect, flows, inventory_schema, map, objects, reach, read, render, sets, tables}; }
check! { use calicogen_policy::flows::{Change, Effect, FlowDifference, Flows, FlowsError, Note, Suggestion}; }
check! { use calicogen_policy::map::{Access, Connection, Difference, Exposed, Exposure, Format, MOST_PARTIES, Map, MapError, Party, PartyKind, Shift, Unprotected}; }
check! { use calicogen_policy::reach::{Answer, Hop, Oracle, Question, ReachError, Reason, Side, Source, Target, TargetError, Trace, Verdict}; }
check! { use calicogen::{Checked, ClusterFacts, Diagnostic, Document, Format, Inputs, Kind, Layer, Overrides, Project, Provenance, Release, Settings, Severity, VERSION, Version, check, cluster, crds, download, explain, files, images, inventory_schema, inventory_to_yaml, load, net, nomad, policy, printable, protocol, report, rules, wording, yaml}; }
check! { use calicogen::cluster::{Action, CalicoApi, Changes, Cluster, Digests, Error, Health, Install, Layout, Mode, ObjectChange, Observer, Options, Origin, PoolUsage, Progress, Reconciled, Report, RollbackError, RollbackOptions, RolledBack, Run, Status, Step, Survey, Target, Undo, UndoableRun, calicoctl, connect, converge, converge_undoably, downloader, guards, import, is_guard, report, roll_back}; }
check! { use calicogen::explain::{UnknownTopic, index, reference, reference_pages, topic}; }
check! { use calicogen::load::{Advice, Category, Exclusion, PassedOver, PassedOverLog, Purpose, ReadError, bytes, name_of, paths, paths_into}; }
check! { use calicogen::nomad::host::{Error, Facts, Outcome, blocked_by_containers, check, down, own_name, stale_files, up}; }
check! { use calicogen::nomad::rules::{ADDRESS_CLASH, AGENT_AS_INGRESS, CANNOT_PIN, CNI_VERSION, CONNECT_WITHOUT_ROUTE, DRIFT, FIREWALLD_FLUSH, HOST_CONFLICT, ID_CLASH, IMPORT_CONFLICT, IMPORT_GAP, MACVLAN_WITHOUT_INGRESS, NETWORK_FULL, NO_ANSWER, OLDEST_LAYOUT, OLD_TIMERS, OVERLAPPING_NETWORKS, RULES, SLOT_CLASH, STILL_IN_USE, UNKNOWN_NAME, UNPINNED, UNVERIFIED_PLUGINS}; }
check! { use calicogen::nomad::spec::{ARCHITECTURES, Attachment, FirewallSpec, HostSpec, IngressHostSpec, IngressSpec, NetworkSpec, PluginsSpec, Provider, Spec}; }
check! { use calicogen::policy::{Doubt, LIVE_KINDS, Model, RULES, State, check, configurator, expect, fetch, flows, inventory_schema, irrelevant_manifests, load, manifests_passed_over, map, objects, reach, read, render, sets, tables}; }
check! { use calicogen::policy::flows::{Change, Effect, FlowDifference, Flows, FlowsError, Note, Suggestion}; }
check! { use calicogen::policy::map::{Access, Connection, Difference, Exposed, Exposure, Format, MOST_PARTIES, Map, MapError, Party, PartyKind, Shift, Unprotected}; }
check! { use calicogen::policy::reach::{Answer, Hop, Oracle, Question, ReachError, Reason, Side, Source, Target, TargetError, Trace, Verdict}; }
check! { use calicogen::printable::{inline, is_unprintable, lines}; }
check! { use calicogen::protocol::{Answer, Failure, Outcome, PROTOCOL, Request, Unfinished, call, call_bytes, operations}; }
check! { use calicogen::report::{github, json, sarif, sarif_of, tally, text}; }
check! { use calicogen::wording::{counted, did_you_mean, escaped, first_few, listed, nearest, quoted, shell_word, shown, type_of}; }
check! { fn is(_: impl Iterator<Item = &'static calicogen::Document>) {} is(calicogen::Checked::other_kinds(any::<&calicogen::Checked>())); }
check! { fn is(_: impl Iterator<Item = &'static calicogen::Document>) {} is(calicogen::Checked::unchecked(any::<&calicogen::Checked>())); }
check! { let _: Option<_> = calicogen::Document::calico_kind(any::<&calicogen::Document>()); }
check! { let _: bool = calicogen::Document::is(any::<&calicogen::Document>(), any::<&str>(), any::<&str>()); }
check! { let _: bool = calicogen::Document::has_built_in_checks(any::<&calicogen::Document>()); }
check! { let _: bool = calicogen::Document::is_output(any::<&calicogen::Document>()); }
check! { let _: bool = calicogen::Document::holds_settings(any::<&calicogen::Document>()); }
check! { let _: bool = calicogen::Document::is_made_by_chart(any::<&calicogen::Document>()); }
check! { let _: calicogen::Inputs = calicogen::Inputs::read_for(any::<calicogen::load::Purpose>()); }
check! { let _: calicogen::Inputs = calicogen::Inputs::skimming(any::<calicogen::Inputs>()); }
check! { let _: () = calicogen::Inputs::pass_over(any::<&mut calicogen::Inputs>(), any::<calicogen::load::PassedOver>()); }
check! { let _: calicogen::load::PassedOverLog = calicogen::Inputs::passed_over(any::<&calicogen::Inputs>()); }
check! { fn is(_: impl Clone + std::iter::DoubleEndedIterator<Item = calicogen::Release>) {} is(calicogen::Release::supported()); }
check! { let _: bool = calicogen::Version::is_too_old(any::<calicogen::Version>()); }
check! { let _: Result<calicogen::Version, _> = calicogen::Version::parse_any(any::<&str>()); }
check! { let _: Result<calicogen::Version, _> = calicogen::Version::supported(any::<calicogen::Version>()); }
check! { let _: _ = calicogen::cluster::Cluster::doctor(any::<&calicogen::cluster::Cluster>(), any::<Option<f64>>(), any::<&[String]>()); }
check! { let _: _ = calicogen::cluster::Cluster::bgp_objects(any::<&calicogen::cluster::Cluster>(), any::<&calicogen::cluster::Survey>()); }
check! { let _: _ = calicogen::cluster::Cluster::node_entries(any::<&calicogen::cluster::Cluster>(), any::<&[calicogen::Document]>()); }
check! { let _: _ = calicogen::cluster::Cluster::roll_back(any::<&calicogen::cluster::Cluster>(), any::<&_>()); }
check! { use calicogen::cluster::Error as E; match any::<calicogen::cluster::Error>() { E::Kubeconfig(..) => E::Kubeconfig(any::<String>()), E::Unreachable { .. } => E::Unreachable { server: any::<String>(), cause: any::<String>() }, E::Refused { .. } => E::Refused { action: any::<String>(), status: any::<u16>(), message: any::<String>() }, E::NotKubernetes { .. } => E::NotKubernetes { action: any::<String>(), server: any::<String>() }, E::NotServed { .. } => E::NotServed { api_version: any::<String>(), kind: any::<String>() }, E::MayNotList(..) => E::MayNotList(any::<String>()), E::NoCalico => E::NoCalico, E::EtcdDatastore => E::EtcdDatastore, E::TimedOut { .. } => E::TimedOut { awaited: any::<String>(), waited: any::<std::time::Duration>() }, E::Degraded(..) => E::Degraded(any::<String>()), E::Stopped => E::Stopped, E::RolledBack(..) => E::RolledBack(any::<Box<calicogen::cluster::Error>>()), E::NotRolledBack { .. } => E::NotRolledBack { cause: any::<Box<calicogen::cluster::Error>>(), obstacle: any::<String>() }, E::Backup(..) => E::Backup(any::<String>()), E::OtherCluster { .. } => E::OtherCluster { saved: any::<String>(), server: any::<String>() }, other => other, }; }
check! { let it: calicogen::cluster::Health = any(); let _: &Vec<calicogen::Diagnostic> = &it.diagnostics; let _: &Vec<calicogen::cluster::PoolUsage> = &it.pools; let _: &Vec<String> = &it.not_checked; }
check! { fn is<T: Clone + Send + Sync + std::fmt::Debug>() {} is::<calicogen::cluster::Health>(); }
check! { use calicogen::cluster::Layout as E; match any::<calicogen::cluster::Layout>() { E::Operator => E::Operator, E::Plain => E::Plain, E::Vxlan => E::Vxlan, E::Ebpf => E::Ebpf, E::Typha => E::Typha, E::PolicyOnly => E::PolicyOnly, E::NativeCrds => E::NativeCrds, E::Etcd => E::Etcd, E::Canal => E::Canal, E::Custom => E::Custom, other => other, }; }
check! { let _: &[calicogen::cluster::Layout] = calicogen::cluster::Layout::PUBLISHED; }
check! { let _: Option<&'static str> = calicogen::cluster::Layout::manifest(any::<calicogen::cluster::Layout>()); }
check! { let _: bool = calicogen::cluster::Layout::is_variant_of_plain(any::<calicogen::cluster::Layout>()); }
check! { fn is<T: Clone + Copy + Eq + PartialEq + Send + Sync + serde::ser::Serialize + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen::cluster::Layout>(); }
check! { let it: calicogen::cluster::Origin = any(); let _: &Option<calicogen::cluster::Layout> = &it.layout; let _: &Option<String> = &it.installer; let _: &Option<&'static str> = &it.manifest; let _: &Option<String> = &it.foreign; }
check! { fn is<T: Clone + Default + Send + Sync + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen::cluster::Origin>(); }
check! { let it: calicogen::cluster::PoolUsage = any(); let _: &String = &it.name; let _: &calicogen::net::Cidr = &it.cidr; let _: &bool = &it.disabled; let _: &u128 = &it.size; let _: &u128 = &it.allocated; let _: &u128 = &it.reserved; let _: &u128 = &it.free; let _: &Option<usize> = &it.leaked; let _: &u128 = &it.blocks; let _: &usize = &it.blocks_claimed; let _: &Vec<String> = &it.exhausted_nodes; }
check! { let _: f64 = calicogen::cluster::PoolUsage::percent(any::<&calicogen::cluster::PoolUsage>()); }
check! { fn is<T: Clone + Send + Sync + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen::cluster::PoolUsage>(); }
check! { [C] let it: calicogen::cluster::Reconciled<C> = any(); let _: &C = &it.changes; let _: &bool = &it.rolled_back; }
check! { let it: calicogen::cluster::Report = any(); let _: &calicogen::cluster::Status = &it.status; let _: &calicogen::cluster::Origin = &it.origin; }
check! { fn is<T: Clone + Send + Sync + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen::cluster::Report>(); }
check! { use calicogen::cluster::RollbackError as E; match any::<calicogen::cluster::RollbackError>() { E::Read(..) => E::Read(any::<calicogen::load::ReadError>()), E::Damaged { .. } => E::Damaged { path: any::<std::path::PathBuf>(), cause: any::<String>() }, E::Newer { .. } => E::Newer { path: any::<std::path::PathBuf>(), version: any::<u64>() }, E::UnknownGuard(..) => E::UnknownGuard(any::<String>()), E::Cluster(..) => E::Cluster(any::<calicogen::cluster::Error>()), other => other, }; }
check! { fn is<T: From<calicogen::cluster::Error> + From<calicogen::load::ReadError> + Send + Sync + std::error::Error + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen::cluster::RollbackError>(); }
check! { let it: calicogen::cluster::RollbackOptions = any(); let _: &calicogen::cluster::Target = &it.target; let _: &Vec<String> = &it.allow; let _: &bool = &it.dry_run; let _: &bool = &it.wait; let _: &Vec<String> = &it.secrets; let _: &Option<calicogen::cluster::Observer> = &it.observer; }
check! { fn is<T: Clone + Default + Send + Sync>() {} is::<calicogen::cluster::RollbackOptions>(); }
check! { let it: calicogen::cluster::RolledBack = any(); let _: &calicogen::cluster::Changes = &it.changes; let _: &Vec<calicogen::Diagnostic> = &it.diagnostics; let _: &Option<String> = &it.error; }
check! { fn is<T: Send + Sync + std::fmt::Debug>() {} is::<calicogen::cluster::RolledBack>(); }
check! { let _: calicogen::cluster::Origin = calicogen::cluster::Survey::origin(any::<&calicogen::cluster::Survey>()); }
check! { let _: calicogen::cluster::Layout = calicogen::cluster::Survey::layout_to_install(any::<&calicogen::cluster::Survey>(), any::<calicogen::cluster::Mode>()); }
check! { let _: Vec<calicogen::Diagnostic> = calicogen::cluster::Survey::install_guards(any::<&calicogen::cluster::Survey>(), any::<&calicogen::Settings>(), any::<calicogen::cluster::Mode>(), any::<calicogen::Version>()); }
check! { let _: Vec<calicogen::net::Cidr> = calicogen::cluster::Survey::pool_ranges(any::<&calicogen::cluster::Survey>()); }
check! { let it: calicogen::cluster::Undo = any(); let _: &Option<std::path::PathBuf> = &it.backup; let _: &bool = &it.atomic; }
check! { let _: calicogen::cluster::Undo = calicogen::cluster::Undo::new(any::<Option<std::path::PathBuf>>(), any::<bool>()); }
check! { fn is<T: Clone + Default + Send + Sync + std::fmt::Debug>() {} is::<calicogen::cluster::Undo>(); }
check! { let it: calicogen::cluster::UndoableRun = any(); let _: &calicogen::cluster::Run = &it.run; let _: &bool = &it.rolled_back; }
check! { let _: serde_json::Result<serde_json::Value> = calicogen::cluster::UndoableRun::result(any::<&calicogen::cluster::UndoableRun>()); }
check! { fn is<T: Send + Sync + std::fmt::Debug>() {} is::<calicogen::cluster::UndoableRun>(); }
check! { let _: calicogen::cluster::UndoableRun = calicogen::cluster::converge_undoably(any::<calicogen::Inputs>(), any::<&calicogen::cluster::Options>(), any::<&calicogen::cluster::Undo>()); }
check! { let _: Result<calicogen::cluster::Report, calicogen::cluster::Error> = calicogen::cluster::report(any::<&calicogen::cluster::Cluster>(), any::<bool>()); }
check! { let _: Result<calicogen::cluster::RolledBack, calicogen::cluster::RollbackError> = calicogen::cluster::roll_back(any::<&std::path::Path>(), any::<&calicogen::cluster::RollbackOptions>()); }
check! { let _: bool = calicogen::download::Error::is_absence(any::<&calicogen::download::Error>()); }
check! { let _: bool = calicogen::download::ReleaseFile::is_tagged(any::<&calicogen::download::ReleaseFile>()); }
check! { let _: bool = calicogen::download::Url::is_loopback(any::<&calicogen::download::Url>()); }
check! { let _: Vec<calicogen::files::File> = calicogen::explain::reference_pages(); }
check! { let it: calicogen::load::Advice = any(); let _: &bool = &it.is_unrelated; let _: &&'static str = &it.noun; let _: &String = &it.how; let _: &String = &it.folder; }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen::load::Advice>(); }
check! { use calicogen::load::Category as E; match any::<calicogen::load::Category>() { E::Unread => E::Unread, E::Foreign => E::Foreign, E::OtherKind => E::OtherKind, E::NotAnInput => E::NotAnInput, other => other, }; }
check! { fn is<T: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen::load::Category>(); }
check! { fn is<T: Clone + Send + Sync + std::fmt::Debug + std::str::FromStr>() {} is::<calicogen::load::Exclusion>(); }
check! { let it: calicogen::load::PassedOver = any(); let _: &String = &it.file; let _: &Option<u32> = &it.line; let _: &calicogen::load::Category = &it.category; let _: &String = &it.reason; let _: &bool = &it.stops_writes; let _: &bool = &it.may_be_cut_off; let _: &bool = &it.is_unknown_value; let _: &Option<calicogen::load::Advice> = &it.advice; }
check! { [P0: Into<String>] let _: calicogen::load::PassedOver = calicogen::load::PassedOver::file(any::<&str>(), any::<calicogen::load::Category>(), any::<P0>()); }
check! { let _: calicogen::load::PassedOver = calicogen::load::PassedOver::manifest(any::<&calicogen::Document>()); }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + serde::ser::Serialize + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen::load::PassedOver>(); }
check! { let _: &[calicogen::load::PassedOver] = calicogen::load::PassedOverLog::entries(any::<&calicogen::load::PassedOverLog>()); }
check! { fn is<T: Clone + Default + Send + Sync + std::fmt::Debug>() {} is::<calicogen::load::PassedOverLog>(); }
check! { use calicogen::load::Purpose as E; match any::<calicogen::load::Purpose>() { E::Write => E::Write, E::Check => E::Check, E::Import => E::Import, }; }
check! { fn is<T: Clone + Copy + Default + Eq + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen::load::Purpose>(); }
check! { fn is<T: From<calicogen::load::ReadError>>() {} is::<calicogen::cluster::RollbackError>(); }
check! { let _: Result<calicogen::Inputs, calicogen::load::ReadError> = calicogen::load::paths_into(any::<calicogen::Inputs>(), any::<&[std::path::PathBuf]>(), any::<&[calicogen::load::Exclusion]>()); }
check! { let _: [calicogen::net::Family; 2] = calicogen::net::Family::BOTH; }
check! { let _: Result<Vec<calicogen::Diagnostic>, calicogen::nomad::host::Error> = calicogen::nomad::host::blocked_by_containers(any::<&calicogen::nomad::site::Host<'_>>()); }
check! { let _: &calicogen::rules::Rule = &calicogen::nomad::rules::ADDRESS_CLASH; }
check! { let _: &calicogen::rules::Rule = &calicogen::nomad::rules::AGENT_AS_INGRESS; }
check! { let _: &calicogen::rules::Rule = &calicogen::nomad::rules::CANNOT_PIN; }
check! { let _: &calicogen::rules::Rule = &calicogen::nomad::rules::CNI_VERSION; }
check! { let _: &calicogen::rules::Rule = &calicogen::nomad::rules::CONNECT_WITHOUT_ROUTE; }
check! { let _: &calicogen::rules::Rule = &calicogen::nomad::rules::DRIFT; }
check! { let _: &calicogen::rules::Rule = &calicogen::nomad::rules::FIREWALLD_FLUSH; }
check! { let _: &calicogen::rules::Rule = &calicogen::nomad::rules::HOST_CONFLICT; }
check! { let _: &calicogen::rules::Rule = &calicogen::nomad::rules::ID_CLASH; }
check! { let _: &calicogen::rules::Rule = &calicogen::nomad::rules::IMPORT_CONFLICT; }
check! { let _: &calicogen::rules::Rule = &calicogen::nomad::rules::IMPORT_GAP; }
check! { let _: &calicogen::rules::Rule = &calicogen::nomad::rules::MACVLAN_WITHOUT_INGRESS; }
check! { let _: &calicogen::rules::Rule = &calicogen::nomad::rules::NETWORK_FULL; }
check! { let _: &calicogen::rules::Rule = &calicogen::nomad::rules::NO_ANSWER; }
check! { let _: &calicogen::rules::Rule = &calicogen::nomad::rules::OLDEST_LAYOUT; }
check! { let _: &calicogen::rules::Rule = &calicogen::nomad::rules::OLD_TIMERS; }
check! { let _: &calicogen::rules::Rule = &calicogen::nomad::rules::OVERLAPPING_NETWORKS; }
check! { let _: &calicogen::rules::Rule = &calicogen::nomad::rules::SLOT_CLASH; }
check! { let _: &calicogen::rules::Rule = &calicogen::nomad::rules::STILL_IN_USE; }
check! { let _: &calicogen::rules::Rule = &calicogen::nomad::rules::UNKNOWN_NAME; }
check! { let _: &calicogen::rules::Rule = &calicogen::nomad::rules::UNPINNED; }
check! { let _: &calicogen::rules::Rule = &calicogen::nomad::rules::UNVERIFIED_PLUGINS; }
check! { fn is(_: impl Iterator<Item = &'static calicogen::Document>) {} is(calicogen::policy::irrelevant_manifests(any::<&calicogen::Checked>())); }
check! { let _: std::borrow::Cow<'_, str> = calicogen::printable::inline(any::<&str>()); }
check! { let _: bool = calicogen::printable::is_unprintable(any::<char>()); }
check! { let _: std::borrow::Cow<'_, str> = calicogen::printable::lines(any::<&str>()); }
check! { fn is(_: impl Iterator<Item = &'static str>) {} is(calicogen::protocol::operations()); }
check! { let _: String = calicogen::report::sarif_of(any::<&[calicogen::Diagnostic]>(), any::<&str>()); }
check! { let _: calicogen::rules::Rule = calicogen::rules::Rule { code: any::<&'static str>(), layer: any::<calicogen::Layer>(), severity: any::<calicogen::Severity>(), releases: any(), summary: any::<&'static str>(), explanation: any::<&'static str>(), fires: any::<&'static str>(), passes: any::<&'static str>(), check: any::<&'static [_]>() }; }
check! { [P0: ToString] let _: String = calicogen::wording::escaped(any::<P0>()); }
check! { let _: String = calicogen::wording::shell_word(any::<&str>()); }
check! { let _: () = calicogen_policy::State::adopt_description(any::<&mut calicogen_policy::State>(), any::<&calicogen_policy::State>()); }
check! { let it: calicogen_policy::flows::Change = any(); let _: &calicogen_policy::flows::Effect = &it.effect; let _: &String = &it.from; let _: &String = &it.to; let _: &calicogen_policy::sets::Traffic = &it.port; let _: &u64 = &it.packets; let _: &u64 = &it.bytes; let _: &String = &it.reason; }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen_policy::flows::Change>(); }
check! { use calicogen_policy::flows::Effect as E; match any::<calicogen_policy::flows::Effect>() { E::Closed => E::Closed, E::Undecided => E::Undecided, E::Opened => E::Opened, other => other, }; }
check! { fn is<T: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + std::fmt::Debug>() {} is::<calicogen_policy::flows::Effect>(); }
check! { let it: calicogen_policy::flows::FlowDifference = any(); let _: &Vec<calicogen_policy::flows::Change> = &it.changes; let _: &Vec<String> = &it.unexplained; let _: &bool = &it.skips_staged; }
check! { let _: Result<calicogen_policy::flows::FlowDifference, calicogen_policy::map::MapError> = calicogen_policy::flows::FlowDifference::between(any::<calicogen_policy::State>(), any::<calicogen_policy::State>(), any::<&calicogen_policy::flows::Flows>(), any::<&[String]>()); }
check! { let _: serde_json::Value = calicogen_policy::flows::FlowDifference::to_json(any::<&calicogen_policy::flows::FlowDifference>()); }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen_policy::flows::FlowDifference>(); }
check! { [P0: std::io::Read] let _: Result<calicogen_policy::flows::Flows, calicogen_policy::flows::FlowsError> = calicogen_policy::flows::Flows::read(any::<&str>(), any::<P0>()); }
check! { fn is<T: Send + Sync + std::fmt::Debug>() {} is::<calicogen_policy::flows::Flows>(); }
check! { use calicogen_policy::flows::FlowsError as E; match any::<calicogen_policy::flows::FlowsError>() { E::Unreadable { .. } => E::Unreadable { file: any::<String>(), source: any::<std::io::Error>() }, E::Malformed { .. } => E::Malformed { file: any::<String>(), line: any::<usize>(), column: any::<usize>(), cause: any::<String>() }, E::Empty(..) => E::Empty(any::<String>()), other => other, }; }
check! { fn is<T: Send + Sync + std::error::Error + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen_policy::flows::FlowsError>(); }
check! { let it: calicogen_policy::flows::Note = any(); let _: &&'static str = &it.kind; let _: &&'static str = &it.text; let _: &Vec<String> = &it.items; }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen_policy::flows::Note>(); }
check! { let it: calicogen_policy::flows::Suggestion = any(); let _: &Vec<calicogen_policy::flows::Note> = &it.notes; }
check! { let _: Result<calicogen_policy::flows::Suggestion, calicogen_policy::map::MapError> = calicogen_policy::flows::Suggestion::new(any::<&calicogen_policy::flows::Flows>(), any::<calicogen_policy::State>(), any::<&[String]>(), any::<bool>()); }
check! { let _: serde_json::Value = calicogen_policy::flows::Suggestion::inventory(any::<&calicogen_policy::flows::Suggestion>()); }
check! { fn is<T: Clone + PartialEq + Send + Sync + serde::ser::Serialize + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen_policy::flows::Suggestion>(); }
check! { let it: calicogen_policy::map::Exposed = any(); let _: &String = &it.workload; let _: &calicogen_policy::sets::Traffic = &it.anywhere; let _: &std::collections::BTreeMap<calicogen_policy::sets::Traffic, calicogen_policy::sets::Addresses> = &it.limited; let _: &std::collections::BTreeMap<String, calicogen_policy::sets::Traffic> = &it.through_services; let _: &calicogen_policy::sets::Traffic = &it.undecided; }
check! { let _: calicogen_policy::sets::Traffic = calicogen_policy::map::Exposed::ports(any::<&calicogen_policy::map::Exposed>()); }
check! { fn is<T: Clone + Default + Eq + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen_policy::map::Exposed>(); }
check! { let it: calicogen_policy::map::Exposure = any(); let _: &Vec<calicogen_policy::map::Exposed> = &it.from_internet; let _: &Vec<calicogen_policy::map::Exposed> = &it.to_internet; let _: &Vec<calicogen_policy::map::Unprotected> = &it.unprotected; let _: &Vec<String> = &it.host_network; }
check! { let _: Result<calicogen_policy::map::Exposure, calicogen_policy::map::MapError> = calicogen_policy::map::Exposure::new(any::<&calicogen_policy::Model<'_>>(), any::<&[String]>()); }
check! { let _: serde_json::Value = calicogen_policy::map::Exposure::to_json(any::<&calicogen_policy::map::Exposure>()); }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen_policy::map::Exposure>(); }
check! { let _: calicogen_policy::map::Map<'_> = <calicogen_policy::map::Map<'_>>::of_sources(any::<calicogen_policy::map::Map<'_>>(), any::<Vec<String>>()); }
check! { let _: Vec<String> = <calicogen_policy::map::Map<'_>>::host_network_workloads(any::<&calicogen_policy::map::Map<'_>>()); }
check! { let it: calicogen_policy::map::Unprotected = any(); let _: &String = &it.workload; let _: &Vec<calicogen_policy::objects::Direction> = &it.directions; }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen_policy::map::Unprotected>(); }
check! { let it: calicogen_policy::reach::Hop = any(); let _: &&'static str = &it.kind; let _: &Option<String> = &it.node; let _: &Option<String> = &it.host_endpoint; let _: &Option<std::net::IpAddr> = &it.source; let _: &Option<std::net::IpAddr> = &it.destination; let _: &String = &it.port; let _: &calicogen_policy::reach::Verdict = &it.verdict; let _: &Vec<calicogen_policy::reach::Reason> = &it.reasons; let _: &String = &it.text; }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen_policy::reach::Hop>(); }
check! { let _: Result<calicogen_policy::reach::Trace, calicogen_policy::reach::ReachError> = <calicogen_policy::reach::Oracle<'_>>::trace(any::<&calicogen_policy::reach::Oracle<'_>>(), any::<&calicogen_policy::reach::Question>()); }
check! { let _: calicogen_policy::reach::Target = calicogen_policy::reach::Target::service(any::<&calicogen_policy::objects::Name>()); }
check! { let _: Option<calicogen_policy::objects::Name> = calicogen_policy::reach::Target::as_service(any::<&calicogen_policy::reach::Target>()); }
check! { let _: Result<calicogen_policy::reach::Target, calicogen_policy::reach::TargetError> = calicogen_policy::reach::Target::parse_source(any::<&str>()); }
check! { let it: calicogen_policy::reach::Trace = any(); let _: &calicogen_policy::reach::Answer = &it.answer; let _: &Vec<calicogen_policy::reach::Hop> = &it.hops; }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + serde::ser::Serialize + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen_policy::reach::Trace>(); }
check! { fn is<T: Clone + Copy + Eq + PartialEq + Send + Sync + serde::de::Deserialize<'static> + std::fmt::Debug>() {} is::<calicogen_policy::render::Format>(); }
