// Written by tests/tools/freeze_rust.py. This file never changes.

use super::any;

check! { use calicogen_policy::{Doubt, LIVE_KINDS, Model, RULES, State, check, configurator, expect, inventory_schema, map, objects, reach, read, render, sets, tables}; }
check! { use calicogen_policy::configurator::{CommitError, Configurator, Options, RenderError, Renderer, Transaction}; }
check! { use calicogen_policy::expect::{check}; }
check! { use calicogen_policy::map::{Access, Connection, Difference, Format, MOST_PARTIES, Map, MapError, Party, PartyKind, Shift}; }
check! { use calicogen_policy::objects::{Action, Direction, EndpointSlice, Host, Labelled, Labels, Name, NamedPort, NetworkSet, Object, ObjectKey, Pod, PodNetwork, Policy, PolicyKey, PolicyKind, Profiles, Settings, State, Tier}; }
check! { use calicogen_policy::reach::{Answer, Oracle, Question, ReachError, Reason, Side, Source, Target, TargetError, Verdict}; }
check! { use calicogen_policy::read::{Fault, LIVE_KINDS, Reader, is_read}; }
check! { use calicogen_policy::render::{Format, Printer}; }
check! { use calicogen_policy::sets::{Addresses, Families, Point, Ranges, Traffic, TrafficError}; }
check! { use calicogen_policy::tables::{Chain, Change, Delta, Entry, Filter, Id, Members, PodTables, Set, Table, Tables, TierChains, Update}; }
check! { use calicogen::{Checked, ClusterFacts, Diagnostic, Document, Format, Inputs, Kind, Layer, Overrides, Project, Provenance, Release, Settings, Severity, VERSION, Version, check, cluster, crds, download, explain, files, images, inventory_schema, inventory_to_yaml, load, net, nomad, policy, protocol, report, rules, wording, yaml}; }
check! { use calicogen::cluster::{Action, CalicoApi, Changes, Cluster, Digests, Error, Install, Mode, ObjectChange, Observer, Options, Progress, Run, Status, Step, Survey, Target, calicoctl, connect, converge, downloader, guards, import, is_guard}; }
check! { use calicogen::cluster::calicoctl::{Arch, Error, Installed, Options, USUAL_PATH, install}; }
check! { use calicogen::crds::{ALL, Action, Applied, ApplyOptions, Bundle, Change, ChangeKind, Changed, Crd, Effect, Error, Fetcher, Loaded, Lock, Locking, Output, Result, SpecFile, Update, Upgrade, apply, check}; }
check! { use calicogen::download::{Cache, Downloader, Error, Limits, Location, Progress, ReleaseFile, Sha256, Url}; }
check! { use calicogen::explain::{UnknownTopic, index, reference, topic}; }
check! { use calicogen::files::{File, WriteError, check_paths, write, write_all}; }
check! { use calicogen::images::{ImagesError, Reference, Selection, check, references}; }
check! { use calicogen::load::{ReadError, bytes, name_of, paths}; }
check! { use calicogen::net::{AddressError, Cidr, CidrError, Family, Port, PortError, PortNameError, Protocol, ProtocolError, check_port_name, parse_address, parse_address_strict}; }
check! { use calicogen::nomad::{ARCHITECTURES, Checked, Ipv4Net, RuleOrder, from_value, host, ids, import, paths, plan, plugins, read, render, rules, site, spec, write}; }
check! { use calicogen::nomad::host::{Error, Facts, Outcome, check, down, own_name, stale_files, up}; }
check! { use calicogen::nomad::ids::{MAX_VNI, Macs, mac, router_id, vni}; }
check! { use calicogen::nomad::import::{Imported, Known, Root, import}; }
check! { use calicogen::nomad::paths::{CNI_RESULTS, CONFLISTS, IPTABLES_RULES, KEEPALIVED, LEASES, NFTABLES_RULES, NOMAD_CONFIG, PLUGINS, PROGRAM, SERVICE, SPEC, TIMER}; }
check! { use calicogen::nomad::plan::{Pin, Plan, plan}; }
check! { use calicogen::nomad::plugins::{Error, Installed, install}; }
check! { use calicogen::nomad::render::{File, HostNetwork, Program, Reader, folders, host_networks, is_our_conflist}; }
check! { use calicogen::nomad::rules::{RULES}; }
check! { use calicogen::nomad::site::{Agent, Endpoint, Firewall, Host, Ingress, Member, Network, Plugins, Site, Slice, TUNNEL_OVERHEAD}; }
check! { use calicogen::nomad::spec::{Attachment, FirewallSpec, HostSpec, IngressHostSpec, IngressSpec, NetworkSpec, PluginsSpec, Provider, Spec}; }
check! { use calicogen::policy::{Doubt, LIVE_KINDS, Model, RULES, State, check, configurator, expect, fetch, inventory_schema, load, manifests_passed_over, map, objects, reach, read, render, sets, tables}; }
check! { use calicogen::policy::configurator::{CommitError, Configurator, Options, RenderError, Renderer, Transaction}; }
check! { use calicogen::policy::expect::{check}; }
check! { use calicogen::policy::map::{Access, Connection, Difference, Format, MOST_PARTIES, Map, MapError, Party, PartyKind, Shift}; }
check! { use calicogen::policy::objects::{Action, Direction, EndpointSlice, Host, Labelled, Labels, Name, NamedPort, NetworkSet, Object, ObjectKey, Pod, PodNetwork, Policy, PolicyKey, PolicyKind, Profiles, Settings, State, Tier}; }
check! { use calicogen::policy::reach::{Answer, Oracle, Question, ReachError, Reason, Side, Source, Target, TargetError, Verdict}; }
check! { use calicogen::policy::read::{Fault, LIVE_KINDS, Reader, is_read}; }
check! { use calicogen::policy::render::{Format, Printer}; }
check! { use calicogen::policy::sets::{Addresses, Families, Point, Ranges, Traffic, TrafficError}; }
check! { use calicogen::policy::tables::{Chain, Change, Delta, Entry, Filter, Id, Members, PodTables, Set, Table, Tables, TierChains, Update}; }
check! { use calicogen::protocol::{Answer, Failure, Outcome, PROTOCOL, Request, Unfinished, call, call_bytes}; }
check! { use calicogen::report::{github, json, sarif, tally, text}; }
check! { use calicogen::rules::{Rule, about_resources, all, find, ignorable}; }
check! { use calicogen::wording::{counted, did_you_mean, first_few, listed, nearest, quoted, shown, type_of}; }
check! { use calicogen::yaml::{Fault, MAX_ALIASED_NODES, MAX_DEPTH, Reader, Tree, quote, read_values, scalar, write, write_compact, write_stream, write_to}; }
check! { use calicogen::yaml::scalar::{boolean, decimal, is_null, number, resolve}; }
check! { let _: calicogen::Checked = calicogen::Checked { project: any::<calicogen::Project>(), diagnostics: any::<Vec<calicogen::Diagnostic>>() }; }
check! { let _: bool = calicogen::Checked::has_errors(any::<&calicogen::Checked>()); }
check! { fn is(_: impl Iterator<Item = &'static calicogen::Document>) {} is(calicogen::Checked::outputs(any::<&calicogen::Checked>())); }
check! { let _: usize = calicogen::Checked::foreign_manifests(any::<&calicogen::Checked>()); }
check! { let _: usize = calicogen::Checked::unchecked_manifests(any::<&calicogen::Checked>()); }
check! { let _: String = calicogen::Checked::to_yaml(any::<&calicogen::Checked>()); }
check! { let _: String = calicogen::Checked::to_json(any::<&calicogen::Checked>()); }
check! { let _: serde_json::Value = calicogen::Checked::to_inventory(any::<&calicogen::Checked>()); }
check! { let _: Vec<calicogen::files::File> = calicogen::Checked::files(any::<&calicogen::Checked>(), any::<calicogen::Format>()); }
check! { fn is<T: Send + Sync + std::fmt::Debug>() {} is::<calicogen::Checked>(); }
check! { let _: calicogen::ClusterFacts = calicogen::ClusterFacts { pod_cidrs: any::<Vec<ipnet::IpNet>>(), service_cidrs: any::<Vec<ipnet::IpNet>>(), node_cidrs: any::<Vec<ipnet::IpNet>>() }; }
check! { fn is<T: Clone + Default + Eq + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen::ClusterFacts>(); }
check! { let _: calicogen::Diagnostic = calicogen::Diagnostic { severity: any::<calicogen::Severity>(), code: any::<&'static str>(), layer: any::<calicogen::Layer>(), message: any::<String>(), help: any::<Option<String>>(), resource: any::<Option<String>>(), path: any::<Option<String>>(), file: any::<Option<String>>(), line: any::<Option<u32>>(), column: any::<Option<u32>>(), excerpt: any::<Option<_>>(), labels: any::<Vec<_>>() }; }
check! { [P0: Into<String>] let _: calicogen::Diagnostic = calicogen::Diagnostic::new(any::<&calicogen::rules::Rule>(), any::<P0>()); }
check! { let _: calicogen::Diagnostic = calicogen::Diagnostic::at(any::<calicogen::Diagnostic>(), any()); }
check! { let _: calicogen::Diagnostic = calicogen::Diagnostic::in_file(any::<calicogen::Diagnostic>(), any::<&str>()); }
check! { [P0: Into<String>] let _: calicogen::Diagnostic = calicogen::Diagnostic::help(any::<calicogen::Diagnostic>(), any::<P0>()); }
check! { [P0: Into<String>] let _: calicogen::Diagnostic = calicogen::Diagnostic::label(any::<calicogen::Diagnostic>(), any(), any::<P0>()); }
check! { let _: bool = calicogen::Diagnostic::is_error(any::<&calicogen::Diagnostic>()); }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + serde::ser::Serialize + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen::Diagnostic>(); }
check! { let it: calicogen::Document = any(); let _: &serde_json::Value = &it.value; let _: &_ = &it.origin; let _: &calicogen::Provenance = &it.provenance; }
check! { let _: calicogen::Document = calicogen::Document::new(any::<serde_json::Value>(), any(), any::<calicogen::Provenance>()); }
check! { let _: calicogen::Document = calicogen::Document::unwritten(any::<serde_json::Value>()); }
check! { let _: Option<calicogen::Kind> = calicogen::Document::kind(any::<&calicogen::Document>()); }
check! { let _: &str = calicogen::Document::api_version(any::<&calicogen::Document>()); }
check! { let _: &str = calicogen::Document::kind_name(any::<&calicogen::Document>()); }
check! { let _: &str = calicogen::Document::name(any::<&calicogen::Document>()); }
check! { let _: Option<&str> = calicogen::Document::namespace(any::<&calicogen::Document>()); }
check! { let _: String = calicogen::Document::resource(any::<&calicogen::Document>()); }
check! { let _: String = calicogen::Document::key(any::<&calicogen::Document>()); }
check! { let _: bool = calicogen::Document::is_secret(any::<&calicogen::Document>()); }
check! { let _: _ = calicogen::Document::root(any::<&calicogen::Document>()); }
check! { let _: _ = calicogen::Document::metadata(any::<&calicogen::Document>()); }
check! { let _: _ = calicogen::Document::spec(any::<&calicogen::Document>()); }
check! { let _: _ = calicogen::Document::place(any::<&calicogen::Document>(), any::<&str>()); }
check! { fn is<T: Clone + Send + Sync + std::fmt::Debug>() {} is::<calicogen::Document>(); }
check! { use calicogen::Format as E; match any::<calicogen::Format>() { E::Yaml => E::Yaml, E::Json => E::Json, }; }
check! { fn is<T: Clone + Copy + Default + Eq + PartialEq + Send + Sync + serde::de::Deserialize<'static> + std::fmt::Debug>() {} is::<calicogen::Format>(); }
check! { let _: () = calicogen::Inputs::add_file(any::<&mut calicogen::Inputs>(), any::<&str>(), any::<Vec<u8>>()); }
check! { let _: () = calicogen::Inputs::add_found_file(any::<&mut calicogen::Inputs>(), any::<&str>(), any::<Vec<u8>>()); }
check! { let _: () = calicogen::Inputs::add_data(any::<&mut calicogen::Inputs>(), any()); }
check! { let _: () = calicogen::Inputs::add_refusal(any::<&mut calicogen::Inputs>(), any::<calicogen::Diagnostic>()); }
check! { let _: bool = calicogen::Inputs::is_empty(any::<&calicogen::Inputs>()); }
check! { let _: calicogen::Project = calicogen::Inputs::load(any::<calicogen::Inputs>(), any::<&calicogen::Overrides>(), any::<&[&calicogen::rules::Rule]>(), any::<&mut _>()); }
check! { fn is<T: Default + Send + Sync + std::fmt::Debug>() {} is::<calicogen::Inputs>(); }
check! { use calicogen::Kind as E; match any::<calicogen::Kind>() { E::Installation => E::Installation, E::APIServer => E::APIServer, E::ImageSet => E::ImageSet, E::Goldmane => E::Goldmane, E::Whisker => E::Whisker, E::NetworkPolicy => E::NetworkPolicy, E::GlobalNetworkPolicy => E::GlobalNetworkPolicy, E::NetworkSet => E::NetworkSet, E::GlobalNetworkSet => E::GlobalNetworkSet, E::IPPool => E::IPPool, E::BGPPeer => E::BGPPeer, E::BGPConfiguration => E::BGPConfiguration, E::Tier => E::Tier, E::HostEndpoint => E::HostEndpoint, E::BGPFilter => E::BGPFilter, E::FelixConfiguration => E::FelixConfiguration, E::IPReservation => E::IPReservation, E::StagedNetworkPolicy => E::StagedNetworkPolicy, E::StagedGlobalNetworkPolicy => E::StagedGlobalNetworkPolicy, E::StagedKubernetesNetworkPolicy => E::StagedKubernetesNetworkPolicy, }; }
check! { let _: &[calicogen::Kind] = calicogen::Kind::ALL; }
check! { let _: &'static str = calicogen::Kind::name(any::<calicogen::Kind>()); }
check! { let _: &'static str = calicogen::Kind::plural(any::<calicogen::Kind>()); }
check! { let _: &'static str = calicogen::Kind::suffix(any::<calicogen::Kind>()); }
check! { let _: Option<calicogen::Kind> = calicogen::Kind::from_name(any::<&str>()); }
check! { let _: &[calicogen::Kind] = calicogen::Kind::POLICIES; }
check! { let _: Option<calicogen::Kind> = calicogen::Kind::of(any::<&str>(), any::<&str>()); }
check! { let _: bool = calicogen::Kind::is_operator(any::<calicogen::Kind>()); }
check! { let _: &'static str = calicogen::Kind::api_version(any::<calicogen::Kind>()); }
check! { let _: bool = calicogen::Kind::is_namespaced(any::<calicogen::Kind>()); }
check! { let _: bool = calicogen::Kind::is_staged(any::<calicogen::Kind>()); }
check! { let _: Option<calicogen::Kind> = calicogen::Kind::twin(any::<calicogen::Kind>()); }
check! { fn is<T: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + std::fmt::Debug + std::fmt::Display + std::hash::Hash>() {} is::<calicogen::Kind>(); }
check! { use calicogen::Layer as E; match any::<calicogen::Layer>() { E::Input => E::Input, E::Crd => E::Crd, E::Operator => E::Operator, E::Calico => E::Calico, E::Lint => E::Lint, }; }
check! { fn is<T: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + serde::ser::Serialize + std::fmt::Debug + std::fmt::Display + std::hash::Hash>() {} is::<calicogen::Layer>(); }
check! { let _: calicogen::Overrides = calicogen::Overrides { version: any::<Option<calicogen::Version>>(), cluster: any::<calicogen::ClusterFacts>(), ignore: any::<Vec<String>>(), name: any::<Option<String>>(), allow: any::<Vec<String>>() }; }
check! { fn is<T: Clone + Default + Send + Sync + std::fmt::Debug>() {} is::<calicogen::Overrides>(); }
check! { let _: calicogen::Project = calicogen::Project { documents: any::<Vec<calicogen::Document>>(), settings: any::<calicogen::Settings>(), inventory: any::<Option<_>>(), files_passed_over: any::<usize>() }; }
check! { let _: calicogen::Release = calicogen::Project::release(any::<&calicogen::Project>()); }
check! { fn is(_: impl Iterator<Item = &'static calicogen::Document>) {} is(calicogen::Project::of_kind(any::<&calicogen::Project>(), any::<calicogen::Kind>())); }
check! { let _: Option<_> = calicogen::Project::section(any::<&calicogen::Project>(), any::<&str>()); }
check! { fn is<T: Clone + Default + Send + Sync + std::fmt::Debug>() {} is::<calicogen::Project>(); }
check! { use calicogen::Provenance as E; match any::<calicogen::Provenance>() { E::Rendered => E::Rendered, E::Implied => E::Implied, E::PassedThrough => E::PassedThrough, E::Manifest => E::Manifest, }; }
check! { fn is<T: Clone + Copy + Eq + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen::Provenance>(); }
check! { let _: calicogen::Release = calicogen::Release::V3_29; }
check! { let _: calicogen::Release = calicogen::Release::V3_30; }
check! { let _: calicogen::Release = calicogen::Release::V3_31; }
check! { let _: calicogen::Release = calicogen::Release::V3_32; }
check! { let _: calicogen::Release = calicogen::Release::V3_33; }
check! { let _: [calicogen::Release; 5] = calicogen::Release::ALL; }
check! { let _: calicogen::Release = calicogen::Release::OLDEST; }
check! { let _: calicogen::Release = calicogen::Release::NEWEST; }
check! { let _: u32 = calicogen::Release::minor(any::<calicogen::Release>()); }
check! { fn is<T: Clone + Copy + Default + Eq + Ord + PartialEq + PartialOrd + Send + Sync + std::fmt::Debug + std::fmt::Display + std::hash::Hash>() {} is::<calicogen::Release>(); }
check! { fn is<T: From<calicogen::Release>>() {} is::<calicogen::Version>(); }
check! { let _: calicogen::Settings = calicogen::Settings { version: any::<Option<calicogen::Version>>(), cluster: any::<calicogen::ClusterFacts>(), checks: any::<std::collections::BTreeMap<String, Option<calicogen::Severity>>>(), name: any::<Option<String>>(), allow: any::<Vec<String>>() }; }
check! { let _: calicogen::Version = calicogen::Settings::version_or_newest(any::<&calicogen::Settings>()); }
check! { let _: calicogen::Release = calicogen::Settings::release(any::<&calicogen::Settings>()); }
check! { fn is<T: Clone + Default + Send + Sync + std::fmt::Debug>() {} is::<calicogen::Settings>(); }
check! { use calicogen::Severity as E; match any::<calicogen::Severity>() { E::Warning => E::Warning, E::Error => E::Error, }; }
check! { fn is<T: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + serde::ser::Serialize + std::fmt::Debug + std::fmt::Display + std::hash::Hash>() {} is::<calicogen::Severity>(); }
check! { let _: &&str = &calicogen::VERSION; }
check! { let _: calicogen::Version = calicogen::Version { minor: any::<u32>(), patch: any::<Option<u32>>() }; }
check! { let _: calicogen::Release = calicogen::Version::release(any::<calicogen::Version>()); }
check! { let _: bool = calicogen::Version::is_unknown(any::<calicogen::Version>()); }
check! { fn is<T: Clone + Copy + Eq + From<calicogen::Release> + Ord + PartialEq + PartialOrd + Send + Sync + std::fmt::Debug + std::fmt::Display + std::hash::Hash + std::str::FromStr>() {} is::<calicogen::Version>(); }
check! { let _: calicogen::Checked = calicogen::check(any::<calicogen::Inputs>(), any::<&calicogen::Overrides>()); }
check! { use calicogen::cluster::Action as E; match any::<calicogen::cluster::Action>() { E::Create => E::Create, E::Update => E::Update, E::Delete => E::Delete, }; }
check! { let _: &'static str = calicogen::cluster::Action::verb(any::<calicogen::cluster::Action>(), any::<bool>()); }
check! { fn is<T: Clone + Copy + Eq + PartialEq + Send + Sync + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen::cluster::Action>(); }
check! { use calicogen::cluster::CalicoApi as E; match any::<calicogen::cluster::CalicoApi>() { E::Native => E::Native, E::Aggregated => E::Aggregated, E::Storage => E::Storage, }; }
check! { fn is<T: Clone + Copy + Eq + PartialEq + Send + Sync + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen::cluster::CalicoApi>(); }
check! { let _: calicogen::cluster::Changes = calicogen::cluster::Changes { changed: any::<bool>(), dry_run: any::<bool>(), summary: any::<String>(), diff: any::<String>(), unchanged: any::<usize>(), objects: any::<Vec<calicogen::cluster::ObjectChange>>() }; }
check! { fn is<T: Clone + Send + Sync + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen::cluster::Changes>(); }
check! { let _: _ = calicogen::cluster::Cluster::connect(any::<&calicogen::cluster::Target>()); }
check! { [P0: Fn(calicogen::cluster::Progress<'_>) + 'static] let _: calicogen::cluster::Cluster = calicogen::cluster::Cluster::on_progress(any::<calicogen::cluster::Cluster>(), any::<P0>()); }
check! { let _: &str = calicogen::cluster::Cluster::server(any::<&calicogen::cluster::Cluster>()); }
check! { let _: _ = calicogen::cluster::Cluster::get(any::<&calicogen::cluster::Cluster>(), any::<&str>(), any::<&str>(), any::<&str>(), any::<&str>()); }
check! { let _: _ = calicogen::cluster::Cluster::list(any::<&calicogen::cluster::Cluster>(), any::<&str>(), any::<&str>(), any::<Option<usize>>()); }
check! { let _: _ = calicogen::cluster::Cluster::apply(any::<&calicogen::cluster::Cluster>(), any::<&serde_json::Value>(), any()); }
check! { let _: _ = calicogen::cluster::Cluster::create(any::<&calicogen::cluster::Cluster>(), any::<&serde_json::Value>(), any()); }
check! { let _: _ = calicogen::cluster::Cluster::update(any::<&calicogen::cluster::Cluster>(), any::<&serde_json::Value>(), any()); }
check! { let _: _ = calicogen::cluster::Cluster::wait_established(any::<&calicogen::cluster::Cluster>(), any::<&str>()); }
check! { let _: _ = calicogen::cluster::Cluster::list_live(any::<&calicogen::cluster::Cluster>(), any::<&[(&str, &str)]>()); }
check! { let _: _ = calicogen::cluster::Cluster::configuration(any::<&calicogen::cluster::Cluster>(), any::<&calicogen::cluster::Survey>()); }
check! { let _: _ = calicogen::cluster::Cluster::converge(any::<&calicogen::cluster::Cluster>(), any::<&_>(), any::<calicogen::cluster::Survey>()); }
check! { let _: _ = calicogen::cluster::Cluster::status(any::<&calicogen::cluster::Cluster>(), any::<bool>()); }
check! { let _: _ = calicogen::cluster::Cluster::wait_for_node(any::<&calicogen::cluster::Cluster>(), any::<&str>()); }
check! { let _: _ = calicogen::cluster::Cluster::survey(any::<&calicogen::cluster::Cluster>()); }
check! { let _: Result<(), String> = calicogen::cluster::Digests::add(any::<&mut calicogen::cluster::Digests>(), any::<Option<&str>>(), any::<&str>()); }
check! { fn is<T: Clone + Default + Send + Sync + std::fmt::Debug>() {} is::<calicogen::cluster::Digests>(); }
check! { use calicogen::cluster::Error as E; match any::<calicogen::cluster::Error>() { E::Kubeconfig(..) => E::Kubeconfig(any::<String>()), E::Unreachable { .. } => E::Unreachable { server: any::<String>(), cause: any::<String>() }, E::Refused { .. } => E::Refused { action: any::<String>(), status: any::<u16>(), message: any::<String>() }, E::NotKubernetes { .. } => E::NotKubernetes { action: any::<String>(), server: any::<String>() }, E::NotServed { .. } => E::NotServed { api_version: any::<String>(), kind: any::<String>() }, E::NoCalico => E::NoCalico, E::TimedOut { .. } => E::TimedOut { awaited: any::<String>(), waited: any::<std::time::Duration>() }, E::Degraded(..) => E::Degraded(any::<String>()), other => other, }; }
check! { let _: Option<u16> = calicogen::cluster::Error::status(any::<&calicogen::cluster::Error>()); }
check! { fn is<T: Send + Sync + std::error::Error + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen::cluster::Error>(); }
check! { let _: calicogen::cluster::Install = calicogen::cluster::Install { mode: any::<Option<calicogen::cluster::Mode>>(), source: any::<Option<calicogen::download::Location>>(), digests: any::<calicogen::cluster::Digests>(), wait_for_node: any::<Option<String>>() }; }
check! { fn is<T: Clone + Default + Send + Sync + std::fmt::Debug>() {} is::<calicogen::cluster::Install>(); }
check! { use calicogen::cluster::Mode as E; match any::<calicogen::cluster::Mode>() { E::Operator => E::Operator, E::Manifest => E::Manifest, }; }
check! { fn is<T: Clone + Copy + Eq + PartialEq + Send + Sync + serde::de::Deserialize<'static> + serde::ser::Serialize + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen::cluster::Mode>(); }
check! { let _: calicogen::cluster::ObjectChange = calicogen::cluster::ObjectChange { resource: any::<String>(), action: any::<calicogen::cluster::Action>(), fields: any::<Vec<String>>(), before: any::<serde_json::Value>(), after: any::<serde_json::Value>() }; }
check! { let _: String = calicogen::cluster::ObjectChange::describe(any::<&calicogen::cluster::ObjectChange>()); }
check! { fn is<T: Clone + Send + Sync + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen::cluster::ObjectChange>(); }
check! { let _: std::sync::Arc<(dyn Fn(calicogen::cluster::Step<'_>) + Send + Sync)> = any::<calicogen::cluster::Observer>(); }
check! { let _: calicogen::cluster::Options = calicogen::cluster::Options { target: any::<calicogen::cluster::Target>(), overrides: any::<calicogen::Overrides>(), install: any::<Option<calicogen::cluster::Install>>(), prune: any::<bool>(), absent: any::<bool>(), dry_run: any::<bool>(), wait: any::<bool>(), secrets: any::<Vec<String>>(), observer: any::<Option<calicogen::cluster::Observer>>() }; }
check! { fn is<T: Clone + Default + Send + Sync>() {} is::<calicogen::cluster::Options>(); }
check! { use calicogen::cluster::Progress as E; match any::<calicogen::cluster::Progress<'_>>() { E::Reading => E::Reading, E::Comparing { .. } => E::Comparing { done: any::<usize>(), total: any::<usize>() }, E::Writing { .. } => E::Writing { done: any::<usize>(), total: any::<usize>() }, E::Waiting(..) => E::Waiting(any::<&str>()), E::Retrying(..) => E::Retrying(any::<&calicogen::cluster::Error>()), }; }
check! { fn is<T: Clone + Copy + Send + Sync + std::fmt::Debug>() {} is::<calicogen::cluster::Progress<'static>>(); }
check! { let _: calicogen::cluster::Run = calicogen::cluster::Run { checked: any::<calicogen::Checked>(), changes: any::<Option<calicogen::cluster::Changes>>(), error: any::<Option<String>>() }; }
check! { fn is<T: Send + Sync + std::fmt::Debug>() {} is::<calicogen::cluster::Run>(); }
check! { let _: calicogen::cluster::Status = calicogen::cluster::Status { ready: any::<bool>(), mode: any::<Option<calicogen::cluster::Mode>>(), version: any::<Option<String>>(), api: any::<Option<calicogen::cluster::CalicoApi>>(), components: any::<Vec<_>>(), summary: any::<String>() }; }
check! { fn is<T: Clone + Send + Sync + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen::cluster::Status>(); }
check! { use calicogen::cluster::Step as E; match any::<calicogen::cluster::Step<'_>>() { E::Cluster(..) => E::Cluster(any::<calicogen::cluster::Progress<'_>>()), E::Download(..) => E::Download(any::<calicogen::download::Progress<'_>>()), }; }
check! { fn is<T: Clone + Copy + Send + Sync + std::fmt::Debug>() {} is::<calicogen::cluster::Step<'static>>(); }
check! { let it: calicogen::cluster::Survey = any(); let _: &Option<calicogen::cluster::Mode> = &it.mode; let _: &Option<calicogen::Version> = &it.version; let _: &Option<calicogen::cluster::CalicoApi> = &it.api; let _: &calicogen::ClusterFacts = &it.facts; }
check! { let _: &'static [&'static str] = calicogen::cluster::Survey::files_to_install(any::<&calicogen::cluster::Survey>(), any::<calicogen::cluster::Mode>(), any::<calicogen::Version>()); }
check! { let _: bool = calicogen::cluster::Survey::has_pools(any::<&calicogen::cluster::Survey>()); }
check! { fn is<T: Clone + Send + Sync + std::fmt::Debug>() {} is::<calicogen::cluster::Survey>(); }
check! { let _: calicogen::cluster::Target = calicogen::cluster::Target { kubeconfig: any::<Option<std::path::PathBuf>>(), context: any::<Option<String>>(), timeout: any::<std::time::Duration>() }; }
check! { fn is<T: Clone + Default + Send + Sync + std::fmt::Debug>() {} is::<calicogen::cluster::Target>(); }
check! { fn is<T: Clone + Copy + Eq + PartialEq + Send + Sync + std::fmt::Debug + std::str::FromStr>() {} is::<calicogen::cluster::calicoctl::Arch>(); }
check! { use calicogen::cluster::calicoctl::Error as E; match any::<calicogen::cluster::calicoctl::Error>() { E::InexactVersion(..) => E::InexactVersion(any::<calicogen::Version>()), E::UnknownArch(..) => E::UnknownArch(any::<String>()), E::Download(..) => E::Download(any::<calicogen::download::Error>()), E::NoSums(..) => E::NoSums(any::<calicogen::download::Error>()), E::NotListed(..) => E::NotListed(any::<String>()), E::Write { .. } => E::Write { path: any::<std::path::PathBuf>(), cause: any::<std::io::Error>() }, }; }
check! { fn is<T: From<calicogen::download::Error> + Send + Sync + std::error::Error + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen::cluster::calicoctl::Error>(); }
check! { let _: calicogen::cluster::calicoctl::Installed = calicogen::cluster::calicoctl::Installed { changed: any::<bool>(), dry_run: any::<bool>(), summary: any::<String>(), path: any::<std::path::PathBuf>(), sha256: any::<String>() }; }
check! { fn is<T: Clone + Send + Sync + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen::cluster::calicoctl::Installed>(); }
check! { let _: calicogen::cluster::calicoctl::Options = calicogen::cluster::calicoctl::Options { version: any::<calicogen::Version>(), dest: any::<std::path::PathBuf>(), arch: any::<Option<calicogen::cluster::calicoctl::Arch>>(), source: any::<Option<calicogen::download::Location>>(), sha256: any::<Option<calicogen::download::Sha256>>(), dry_run: any::<bool>(), observer: any::<Option<calicogen::cluster::Observer>>() }; }
check! { fn is<T: Clone + Send + Sync>() {} is::<calicogen::cluster::calicoctl::Options>(); }
check! { let _: &&str = &calicogen::cluster::calicoctl::USUAL_PATH; }
check! { let _: Result<calicogen::cluster::calicoctl::Installed, calicogen::cluster::calicoctl::Error> = calicogen::cluster::calicoctl::install(any::<&calicogen::cluster::calicoctl::Options>()); }
check! { let _: Result<calicogen::cluster::Cluster, calicogen::cluster::Error> = calicogen::cluster::connect(any::<&calicogen::cluster::Target>(), any::<Option<calicogen::cluster::Observer>>()); }
check! { let _: calicogen::cluster::Run = calicogen::cluster::converge(any::<calicogen::Inputs>(), any::<&calicogen::cluster::Options>()); }
check! { let _: calicogen::download::Downloader = calicogen::cluster::downloader(any::<Option<calicogen::cluster::Observer>>()); }
check! { fn is(_: impl Iterator<Item = &'static str>) {} is(calicogen::cluster::guards()); }
check! { let _: Result<serde_json::Value, calicogen::cluster::Error> = calicogen::cluster::import(any::<&calicogen::cluster::Cluster>()); }
check! { let _: bool = calicogen::cluster::is_guard(any::<&calicogen::Diagnostic>()); }
check! { let _: &&str = &calicogen::crds::ALL; }
check! { use calicogen::crds::Action as E; match any::<calicogen::crds::Action>() { E::Create => E::Create, E::Update => E::Update, E::TakeOver => E::TakeOver, }; }
check! { fn is<T: Clone + Copy + Eq + PartialEq + Send + Sync + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen::crds::Action>(); }
check! { let _: calicogen::crds::Applied = calicogen::crds::Applied { changed: any::<bool>(), dry_run: any::<bool>(), summary: any::<String>(), diff: any::<String>(), unchanged: any::<usize>(), objects: any::<Vec<calicogen::crds::Changed>>(), upgrade: any::<calicogen::crds::Upgrade>(), warnings: any::<Vec<calicogen::Diagnostic>>() }; }
check! { fn is<T: Clone + Send + Sync + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen::crds::Applied>(); }
check! { let _: calicogen::crds::ApplyOptions = calicogen::crds::ApplyOptions { create_only: any::<bool>(), allow: any::<Vec<String>>(), dry_run: any::<bool>() }; }
check! { fn is<T: Clone + Default + Send + Sync + std::fmt::Debug>() {} is::<calicogen::crds::ApplyOptions>(); }
check! { [P0: IntoIterator<Item = (String, Vec<calicogen::crds::Crd>)>] let _: Result<calicogen::crds::Bundle, Vec<_>> = calicogen::crds::Bundle::merge(any::<P0>()); }
check! { fn is(_: impl std::iter::ExactSizeIterator<Item = &'static calicogen::crds::Crd>) {} is(calicogen::crds::Bundle::crds(any::<&calicogen::crds::Bundle>())); }
check! { let _: String = calicogen::crds::Bundle::to_yaml(any::<&calicogen::crds::Bundle>()); }
check! { let _: Vec<(String, String)> = calicogen::crds::Bundle::files(any::<&calicogen::crds::Bundle>()); }
check! { fn is<T: Clone + Default + Send + Sync + std::fmt::Debug>() {} is::<calicogen::crds::Bundle>(); }
check! { let _: calicogen::crds::Change = calicogen::crds::Change { crd: any::<String>(), version: any::<Option<String>>(), path: any::<Option<String>>(), change: any::<calicogen::crds::ChangeKind>(), effect: any::<calicogen::crds::Effect>(), details: any::<serde_json::Map<String, serde_json::Value>>() }; }
check! { let _: calicogen::crds::Change = calicogen::crds::Change::new(any::<&str>(), any::<Option<&str>>(), any::<Option<&str>>(), any::<calicogen::crds::ChangeKind>()); }
check! { let _: String = calicogen::crds::Change::place(any::<&calicogen::crds::Change>()); }
check! { let _: String = calicogen::crds::Change::describe(any::<&calicogen::crds::Change>()); }
check! { fn is<T: Clone + PartialEq + Send + Sync + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen::crds::Change>(); }
check! { use calicogen::crds::ChangeKind as E; match any::<calicogen::crds::ChangeKind>() { E::ScopeChanged => E::ScopeChanged, E::KindChanged => E::KindChanged, E::CrdRemoved => E::CrdRemoved, E::VersionRemoved => E::VersionRemoved, E::VersionUnserved => E::VersionUnserved, E::FieldRemoved => E::FieldRemoved, E::TypeChanged => E::TypeChanged, E::UnknownFieldsPruned => E::UnknownFieldsPruned, E::RequiredAdded => E::RequiredAdded, E::EnumNarrowed => E::EnumNarrowed, E::BoundTightened => E::BoundTightened, E::PatternChanged => E::PatternChanged, E::FormatChanged => E::FormatChanged, E::NullableRemoved => E::NullableRemoved, E::ListKeysChanged => E::ListKeysChanged, E::CombinatorChanged => E::CombinatorChanged, E::EnumAdded => E::EnumAdded, E::BoundAdded => E::BoundAdded, E::PatternAdded => E::PatternAdded, E::FormatAdded => E::FormatAdded, E::CelRuleAdded => E::CelRuleAdded, E::ListTypeChanged => E::ListTypeChanged, E::StorageVersionChanged => E::StorageVersionChanged, E::ConversionChanged => E::ConversionChanged, E::NameRemoved => E::NameRemoved, E::StatusSubresourceAdded => E::StatusSubresourceAdded, E::StatusSubresourceRemoved => E::StatusSubresourceRemoved, E::ScaleSubresourceChanged => E::ScaleSubresourceChanged, E::SelectableFieldRemoved => E::SelectableFieldRemoved, E::DefaultAdded => E::DefaultAdded, E::DefaultChanged => E::DefaultChanged, E::DefaultRemoved => E::DefaultRemoved, E::MapTypeChanged => E::MapTypeChanged, E::UnknownKeywordChanged => E::UnknownKeywordChanged, }; }
check! { fn is<T: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + serde::de::Deserialize<'static> + serde::ser::Serialize + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen::crds::ChangeKind>(); }
check! { let _: calicogen::crds::Changed = calicogen::crds::Changed { resource: any::<String>(), action: any::<calicogen::crds::Action>() }; }
check! { fn is<T: Clone + Send + Sync + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen::crds::Changed>(); }
check! { let _: Result<calicogen::crds::Crd, _> = calicogen::crds::Crd::new(any::<serde_json::Value>()); }
check! { let _: &str = calicogen::crds::Crd::name(any::<&calicogen::crds::Crd>()); }
check! { let _: &str = calicogen::crds::Crd::group(any::<&calicogen::crds::Crd>()); }
check! { let _: &str = calicogen::crds::Crd::kind(any::<&calicogen::crds::Crd>()); }
check! { let _: bool = calicogen::crds::Crd::is_namespaced(any::<&calicogen::crds::Crd>()); }
check! { let _: &serde_json::Value = calicogen::crds::Crd::spec(any::<&calicogen::crds::Crd>()); }
check! { let _: &serde_json::Value = calicogen::crds::Crd::value(any::<&calicogen::crds::Crd>()); }
check! { fn is(_: impl Iterator) {} is(calicogen::crds::Crd::versions(any::<&calicogen::crds::Crd>())); }
check! { let _: Option<_> = calicogen::crds::Crd::version(any::<&calicogen::crds::Crd>(), any::<&str>()); }
check! { let _: Vec<&str> = calicogen::crds::Crd::served_versions(any::<&calicogen::crds::Crd>()); }
check! { let _: &str = calicogen::crds::Crd::storage_version(any::<&calicogen::crds::Crd>()); }
check! { let _: bool = calicogen::crds::Crd::may_store(any::<&calicogen::crds::Crd>(), any::<&str>()); }
check! { let _: String = calicogen::crds::Crd::canonical(any::<&calicogen::crds::Crd>()); }
check! { let _: serde_json::Value = calicogen::crds::Crd::defaulted_spec(any::<&calicogen::crds::Crd>()); }
check! { fn is(_: impl Iterator<Item = (&'static str, &'static str)>) {} is(calicogen::crds::Crd::metadata(any::<&calicogen::crds::Crd>(), any::<&str>())); }
check! { fn is<T: Clone + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen::crds::Crd>(); }
check! { use calicogen::crds::Effect as E; match any::<calicogen::crds::Effect>() { E::Refused => E::Refused, E::LosesData => E::LosesData, E::Tightens => E::Tightens, E::ChangesBehaviour => E::ChangesBehaviour, }; }
check! { let _: [calicogen::crds::Effect; 4] = calicogen::crds::Effect::ALL; }
check! { let _: &'static str = calicogen::crds::Effect::name(any::<calicogen::crds::Effect>()); }
check! { fn is<T: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + serde::ser::Serialize + std::fmt::Debug + std::str::FromStr>() {} is::<calicogen::crds::Effect>(); }
check! { use calicogen::crds::Error as E; match any::<calicogen::crds::Error>() { E::Findings(..) => E::Findings(any::<Vec<calicogen::Diagnostic>>()), E::Failed(..) => E::Failed(any::<String>()), }; }
check! { let _: bool = calicogen::crds::Error::could_not_run(any::<&calicogen::crds::Error>()); }
check! { fn is<T: From<Vec<calicogen::Diagnostic>> + From<calicogen::Diagnostic> + From<calicogen::cluster::Error> + From<calicogen::files::WriteError> + Send + Sync + std::error::Error + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen::crds::Error>(); }
check! { let _: calicogen::crds::Fetcher = calicogen::crds::Fetcher { downloader: any::<calicogen::download::Downloader>(), mirror: any::<Option<calicogen::download::Location>>(), repair: any::<bool>() }; }
check! { [P0: AsRef<str>] let _: calicogen::crds::Result<calicogen::crds::Loaded> = calicogen::crds::Fetcher::load(any::<&calicogen::crds::Fetcher>(), any::<&[P0]>(), any::<Option<&str>>()); }
check! { let _: calicogen::crds::Result<calicogen::crds::Upgrade> = calicogen::crds::Fetcher::compare(any::<&calicogen::crds::Fetcher>(), any::<&str>(), any::<&str>(), any::<Option<&str>>(), any::<Option<&std::path::Path>>()); }
check! { fn is<T: Default + Send + Sync>() {} is::<calicogen::crds::Fetcher>(); }
check! { let it: calicogen::crds::Loaded = any(); let _: &calicogen::crds::Bundle = &it.bundle; let _: &Vec<_> = &it.exceptions; }
check! { fn is<T: Default + Send + Sync + std::fmt::Debug>() {} is::<calicogen::crds::Loaded>(); }
check! { let it: calicogen::crds::Lock = any(); let _: &std::collections::BTreeMap<String, _> = &it.sources; }
check! { let _: Result<calicogen::crds::Lock, Vec<calicogen::Diagnostic>> = calicogen::crds::Lock::read(any::<&str>(), any::<Vec<u8>>()); }
check! { let _: String = calicogen::crds::Lock::to_yaml(any::<&calicogen::crds::Lock>()); }
check! { let _: Vec<calicogen::Diagnostic> = calicogen::crds::Lock::staleness(any::<&calicogen::crds::Lock>(), any::<&_>()); }
check! { fn is<T: Clone + PartialEq + Send + Sync + serde::de::Deserialize<'static> + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen::crds::Lock>(); }
check! { let _: calicogen::crds::Locking = calicogen::crds::Locking { lock: any::<calicogen::crds::Lock>(), changed: any::<bool>(), steps: any::<Vec<String>>(), upgrade: any::<Option<calicogen::crds::Upgrade>>(), warnings: any::<Vec<calicogen::Diagnostic>>() }; }
check! { let _: calicogen::crds::Locking = calicogen::crds::Locking::new(any::<&_>(), any::<Option<&calicogen::crds::Lock>>(), any::<&std::collections::BTreeMap<String, _>>(), any::<&_>()); }
check! { fn is<T: Send + Sync + std::fmt::Debug>() {} is::<calicogen::crds::Locking>(); }
check! { let _: calicogen::crds::Output = calicogen::crds::Output::folder(any::<&calicogen::crds::Bundle>(), any::<&std::path::Path>()); }
check! { let _: calicogen::crds::Output = calicogen::crds::Output::file(any::<&calicogen::crds::Bundle>(), any::<&std::path::Path>()); }
check! { let _: calicogen::crds::Result<usize> = calicogen::crds::Output::write(any::<&calicogen::crds::Output>()); }
check! { let _: calicogen::crds::Result<Vec<calicogen::Diagnostic>> = calicogen::crds::Output::staleness(any::<&calicogen::crds::Output>()); }
check! { fn is<T: Send + Sync + std::fmt::Debug>() {} is::<calicogen::crds::Output>(); }
check! { [T] let _: Result<T, calicogen::crds::Error> = any::<calicogen::crds::Result<T>>(); }
check! { let _: calicogen::crds::Result<calicogen::crds::SpecFile<'_>> = <calicogen::crds::SpecFile<'_>>::open(any::<&std::path::Path>(), any::<&calicogen::crds::Fetcher>()); }
check! { let _: std::path::PathBuf = <calicogen::crds::SpecFile<'_>>::lock_path(any::<&calicogen::crds::SpecFile<'_>>()); }
check! { let _: calicogen::crds::Result<calicogen::crds::Bundle> = <calicogen::crds::SpecFile<'_>>::build(any::<&calicogen::crds::SpecFile<'_>>(), any::<&str>()); }
check! { let _: calicogen::crds::Result<calicogen::crds::Locking> = <calicogen::crds::SpecFile<'_>>::lock(any::<&calicogen::crds::SpecFile<'_>>(), any::<&calicogen::crds::Update>()); }
check! { let _: calicogen::crds::Result<()> = <calicogen::crds::SpecFile<'_>>::write_lock(any::<&calicogen::crds::SpecFile<'_>>(), any::<&calicogen::crds::Lock>()); }
check! { fn is<T: Send + Sync>() {} is::<calicogen::crds::SpecFile<'static>>(); }
check! { use calicogen::crds::Update as E; match any::<calicogen::crds::Update>() { E::Nothing => E::Nothing, E::All => E::All, E::Only(..) => E::Only(any::<Vec<String>>()), }; }
check! { let _: bool = calicogen::crds::Update::covers(any::<&calicogen::crds::Update>(), any::<&str>()); }
check! { let _: Result<(), Vec<calicogen::Diagnostic>> = calicogen::crds::Update::check(any::<&calicogen::crds::Update>(), any::<&_>(), any::<&calicogen::crds::Lock>()); }
check! { fn is<T: Clone + Default + Eq + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen::crds::Update>(); }
check! { let _: calicogen::crds::Upgrade = calicogen::crds::Upgrade { changes: any::<Vec<calicogen::crds::Change>>(), excepted: any::<Vec<_>>() }; }
check! { let _: calicogen::crds::Upgrade = calicogen::crds::Upgrade::new(any::<Vec<calicogen::crds::Change>>(), any::<&[_]>()); }
check! { let _: bool = calicogen::crds::Upgrade::reaches(any::<&calicogen::crds::Upgrade>(), any::<calicogen::crds::Effect>()); }
check! { fn is<T: Clone + Default + PartialEq + Send + Sync + serde::ser::Serialize + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen::crds::Upgrade>(); }
check! { let _: calicogen::crds::Result<calicogen::crds::Applied> = calicogen::crds::apply(any::<&calicogen::cluster::Cluster>(), any::<&calicogen::crds::Loaded>(), any::<&calicogen::crds::ApplyOptions>()); }
check! { let _: calicogen::Checked = calicogen::crds::check(any::<calicogen::Inputs>(), any::<&calicogen::Overrides>(), any::<&calicogen::crds::Bundle>()); }
check! { [P0: Into<std::path::PathBuf>] let _: calicogen::download::Cache = calicogen::download::Cache::at(any::<P0>()); }
check! { let _: Option<calicogen::download::Cache> = calicogen::download::Cache::from_env(); }
check! { let _: &std::path::Path = calicogen::download::Cache::root(any::<&calicogen::download::Cache>()); }
check! { let _: Result<Option<Vec<u8>>, calicogen::download::Error> = calicogen::download::Cache::get(any::<&calicogen::download::Cache>(), any::<&calicogen::download::Sha256>()); }
check! { let _: Result<calicogen::download::Sha256, calicogen::download::Error> = calicogen::download::Cache::put(any::<&calicogen::download::Cache>(), any::<&[u8]>()); }
check! { fn is<T: Clone + Send + Sync + std::fmt::Debug>() {} is::<calicogen::download::Cache>(); }
check! { let _: calicogen::download::Downloader = calicogen::download::Downloader::new(); }
check! { let _: calicogen::download::Downloader = calicogen::download::Downloader::with_cache(any::<calicogen::download::Downloader>(), any::<calicogen::download::Cache>()); }
check! { let _: calicogen::download::Downloader = calicogen::download::Downloader::offline(any::<calicogen::download::Downloader>(), any::<bool>()); }
check! { let _: calicogen::download::Downloader = calicogen::download::Downloader::with_limits(any::<calicogen::download::Downloader>(), any::<calicogen::download::Limits>()); }
check! { [P0: Sync + Send + Fn(calicogen::download::Progress<'_>) + 'static] let _: calicogen::download::Downloader = calicogen::download::Downloader::on_progress(any::<calicogen::download::Downloader>(), any::<P0>()); }
check! { let _: Option<&calicogen::download::Cache> = calicogen::download::Downloader::cache(any::<&calicogen::download::Downloader>()); }
check! { let _: bool = calicogen::download::Downloader::is_offline(any::<&calicogen::download::Downloader>()); }
check! { let _: Result<Vec<u8>, calicogen::download::Error> = calicogen::download::Downloader::fetch(any::<&calicogen::download::Downloader>(), any::<&calicogen::download::Location>(), any::<Option<&calicogen::download::Sha256>>()); }
check! { let _: Result<Vec<u8>, calicogen::download::Error> = calicogen::download::Downloader::fetch_uncached(any::<&calicogen::download::Downloader>(), any::<&calicogen::download::Location>()); }
check! { let _: Result<(&calicogen::download::ReleaseFile, Vec<u8>), calicogen::download::Error> = calicogen::download::Downloader::fetch_newest(any::<&calicogen::download::Downloader>(), any::<&[calicogen::download::ReleaseFile]>(), any::<Option<&calicogen::download::Location>>()); }
check! { let _: Result<Vec<u8>, calicogen::download::Error> = calicogen::download::Downloader::fetch_release_file(any::<&calicogen::download::Downloader>(), any::<&calicogen::download::ReleaseFile>(), any::<Option<&calicogen::download::Location>>()); }
check! { fn is<T: Default + Send + Sync>() {} is::<calicogen::download::Downloader>(); }
check! { use calicogen::download::Error as E; match any::<calicogen::download::Error>() { E::InvalidUrl { .. } => E::InvalidUrl { location: any::<String>(), reason: any::<&'static str>() }, E::InvalidDigest { .. } => E::InvalidDigest { text: any::<String>() }, E::Read { .. } => E::Read { path: any::<std::path::PathBuf>(), cause: any::<std::io::Error>() }, E::Connection { .. } => E::Connection { location: any::<String>(), reason: any::<String>(), passing: any::<bool>() }, E::Status { .. } => E::Status { location: any::<String>(), status: any::<u16>(), reason: any::<&'static str>() }, E::Truncated { .. } => E::Truncated { location: any::<String>(), received: any::<u64>(), total: any::<Option<u64>>() }, E::WebPage { .. } => E::WebPage { location: any::<String>() }, E::TooLarge { .. } => E::TooLarge { location: any::<String>(), limit: any::<u64>() }, E::WrongDigest { .. } => E::WrongDigest { location: any::<String>(), expected: any::<calicogen::download::Sha256>(), actual: any::<calicogen::download::Sha256>(), size: any::<usize>() }, E::Offline { .. } => E::Offline { location: any::<String>() }, E::DamagedCache { .. } => E::DamagedCache { path: any::<std::path::PathBuf>() }, E::NotRepaired { .. } => E::NotRepaired { damage: any::<Box<calicogen::download::Error>>(), cause: any::<Box<calicogen::download::Error>>() }, E::WriteCache { .. } => E::WriteCache { path: any::<std::path::PathBuf>(), cause: any::<std::io::Error>() }, E::UnknownReleaseFile { .. } => E::UnknownReleaseFile { version: any::<String>(), file: any::<String>(), known: any::<String>() }, E::NotInSource { .. } => E::NotInSource { file: any::<String>(), tried: any::<Vec<String>>() }, other => other, }; }
check! { fn is<T: From<calicogen::download::Error>>() {} is::<calicogen::cluster::calicoctl::Error>(); }
check! { fn is<T: Send + Sync + std::error::Error + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen::download::Error>(); }
check! { fn is<T: From<calicogen::download::Error>>() {} is::<calicogen::nomad::plugins::Error>(); }
check! { let _: calicogen::download::Limits = calicogen::download::Limits { bytes: any::<u64>(), silence: any::<std::time::Duration>(), total: any::<std::time::Duration>(), attempts: any::<u32>(), pause: any::<std::time::Duration>() }; }
check! { fn is<T: Clone + Default + Send + Sync + std::fmt::Debug>() {} is::<calicogen::download::Limits>(); }
check! { use calicogen::download::Location as E; match any::<calicogen::download::Location>() { E::Url(..) => E::Url(any::<calicogen::download::Url>()), E::Path(..) => E::Path(any::<std::path::PathBuf>()), }; }
check! { let _: Result<calicogen::download::Location, calicogen::download::Error> = calicogen::download::Location::parse(any::<&str>()); }
check! { let _: calicogen::download::Location = calicogen::download::Location::join(any::<&calicogen::download::Location>(), any::<&str>()); }
check! { let _: calicogen::download::Location = calicogen::download::Location::relative_to(any::<calicogen::download::Location>(), any::<&std::path::Path>()); }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + std::fmt::Debug + std::fmt::Display + std::str::FromStr>() {} is::<calicogen::download::Location>(); }
check! { use calicogen::download::Progress as E; match any::<calicogen::download::Progress<'_>>() { E::Received { .. } => E::Received { url: any::<&calicogen::download::Url>(), bytes: any::<u64>(), total: any::<Option<u64>>() }, E::Retrying(..) => E::Retrying(any::<&calicogen::download::Error>()), E::Finished(..) => E::Finished(any::<&calicogen::download::Url>()), }; }
check! { fn is<T: Clone + Copy + Send + Sync + std::fmt::Debug>() {} is::<calicogen::download::Progress<'static>>(); }
check! { let _: calicogen::download::ReleaseFile = calicogen::download::ReleaseFile { version: any::<String>(), revision: any::<String>(), name: any::<String>(), sha256: any::<calicogen::download::Sha256>() }; }
check! { fn is(_: impl Iterator<Item = calicogen::download::ReleaseFile>) {} is(calicogen::download::ReleaseFile::all()); }
check! { let _: Vec<calicogen::download::ReleaseFile> = calicogen::download::ReleaseFile::matching(any::<&str>(), any::<&str>()); }
check! { let _: Result<calicogen::download::ReleaseFile, calicogen::download::Error> = calicogen::download::ReleaseFile::known(any::<&str>(), any::<&str>()); }
check! { let _: calicogen::download::ReleaseFile = calicogen::download::ReleaseFile::pinned(any::<&str>(), any::<&str>(), any::<calicogen::download::Sha256>()); }
check! { let _: String = calicogen::download::ReleaseFile::url(any::<&calicogen::download::ReleaseFile>()); }
check! { let _: Vec<calicogen::download::Location> = calicogen::download::ReleaseFile::places_under(any::<&calicogen::download::ReleaseFile>(), any::<&calicogen::download::Location>()); }
check! { let _: &str = calicogen::download::ReleaseFile::minor(any::<&calicogen::download::ReleaseFile>()); }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen::download::ReleaseFile>(); }
check! { let _: calicogen::download::Sha256 = calicogen::download::Sha256::of(any::<&[u8]>()); }
check! { fn is<T: From<calicogen::download::Sha256>>() {} is::<String>(); }
check! { fn is<T: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + TryFrom<String> + serde::de::Deserialize<'static> + serde::ser::Serialize + std::fmt::Debug + std::fmt::Display + std::hash::Hash + std::str::FromStr>() {} is::<calicogen::download::Sha256>(); }
check! { let _: calicogen::download::Url = calicogen::download::Url::with_credentials_of(any::<calicogen::download::Url>(), any::<&calicogen::download::Url>()); }
check! { let _: calicogen::download::Url = calicogen::download::Url::resolve(any::<&calicogen::download::Url>(), any::<&str>()); }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen::download::Url>(); }
check! { fn is<T: Send + Sync + std::error::Error + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen::explain::UnknownTopic>(); }
check! { let _: String = calicogen::explain::index(); }
check! { let _: String = calicogen::explain::reference(); }
check! { let _: Result<String, calicogen::explain::UnknownTopic> = calicogen::explain::topic(any::<&str>(), any::<calicogen::Release>()); }
check! { let _: calicogen::files::File = calicogen::files::File { path: any::<String>(), content: any::<String>(), secret: any::<bool>() }; }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen::files::File>(); }
check! { use calicogen::files::WriteError as E; match any::<calicogen::files::WriteError>() { E::Outside(..) => E::Outside(any::<std::path::PathBuf>()), E::Twice(..) => E::Twice(any::<std::path::PathBuf>()), E::Io { .. } => E::Io { path: any::<std::path::PathBuf>(), source: any::<std::io::Error>() }, }; }
check! { fn is<T: From<calicogen::files::WriteError>>() {} is::<calicogen::crds::Error>(); }
check! { fn is<T: Send + Sync + std::error::Error + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen::files::WriteError>(); }
check! { fn is<T: From<calicogen::files::WriteError>>() {} is::<calicogen::nomad::plugins::Error>(); }
check! { let _: Result<(), calicogen::files::WriteError> = calicogen::files::check_paths(any::<&[calicogen::files::File]>()); }
check! { let _: Result<(), calicogen::files::WriteError> = calicogen::files::write(any::<&std::path::Path>(), any::<&[u8]>()); }
check! { let _: Result<usize, calicogen::files::WriteError> = calicogen::files::write_all(any::<&std::path::Path>(), any::<&[calicogen::files::File]>()); }
check! { use calicogen::images::ImagesError as E; match any::<calicogen::images::ImagesError>() { E::UnknownOperator(..) => E::UnknownOperator(any::<calicogen::Version>()), E::BadOperatorVersion(..) => E::BadOperatorVersion(any::<String>()), E::Enterprise => E::Enterprise, }; }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + std::error::Error + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen::images::ImagesError>(); }
check! { let _: calicogen::images::Reference = calicogen::images::Reference { source: any::<String>(), image: any::<String>() }; }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen::images::Reference>(); }
check! { let _: calicogen::images::Selection<'_> = calicogen::images::Selection { all: any::<bool>(), operator_version: any::<Option<&str>>() }; }
check! { fn is<T: Clone + Copy + Default + Send + Sync + std::fmt::Debug>() {} is::<calicogen::images::Selection<'static>>(); }
check! { let _: calicogen::Checked = calicogen::images::check(any::<Option<calicogen::Inputs>>(), any::<&calicogen::Overrides>()); }
check! { let _: Result<Vec<calicogen::images::Reference>, calicogen::images::ImagesError> = calicogen::images::references(any::<&calicogen::Checked>(), any::<calicogen::images::Selection<'_>>()); }
check! { let _: serde_json::Value = calicogen::inventory_schema(any::<calicogen::Release>()); }
check! { let _: String = calicogen::inventory_to_yaml(any::<&serde_json::Value>()); }
check! { let _: calicogen::load::ReadError = calicogen::load::ReadError { path: any::<std::path::PathBuf>(), source: any::<std::io::Error>() }; }
check! { fn is<T: Send + Sync + std::error::Error + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen::load::ReadError>(); }
check! { let _: Result<Vec<u8>, calicogen::load::ReadError> = calicogen::load::bytes(any::<&std::path::Path>()); }
check! { let _: String = calicogen::load::name_of(any::<&std::path::Path>()); }
check! { let _: Result<calicogen::Inputs, calicogen::load::ReadError> = calicogen::load::paths(any::<&[std::path::PathBuf]>()); }
check! { use calicogen::net::AddressError as E; match any::<calicogen::net::AddressError>() { E::Empty => E::Empty, E::WhiteSpace => E::WhiteSpace, E::LeadingZero => E::LeadingZero, E::PartTooLarge => E::PartTooLarge, E::HasPrefix => E::HasPrefix, E::Mapped => E::Mapped, E::Malformed => E::Malformed, }; }
check! { fn is<T: Clone + Copy + Eq + PartialEq + Send + Sync + std::error::Error + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen::net::AddressError>(); }
check! { fn is<T: From<calicogen::net::AddressError>>() {} is::<calicogen::net::CidrError>(); }
check! { let _: Result<calicogen::net::Cidr, calicogen::net::CidrError> = calicogen::net::Cidr::parse(any::<&str>()); }
check! { let _: Result<calicogen::net::Cidr, calicogen::net::CidrError> = calicogen::net::Cidr::parse_or_address(any::<&str>()); }
check! { let _: Result<calicogen::net::Cidr, calicogen::net::CidrError> = calicogen::net::Cidr::parse_strict(any::<&str>()); }
check! { let _: Result<calicogen::net::Cidr, calicogen::net::CidrError> = calicogen::net::Cidr::parse_sloppy(any::<&str>()); }
check! { let _: Option<calicogen::net::Cidr> = calicogen::net::Cidr::new(any::<std::net::IpAddr>(), any::<u8>()); }
check! { let _: std::net::IpAddr = calicogen::net::Cidr::address(any::<calicogen::net::Cidr>()); }
check! { let _: u8 = calicogen::net::Cidr::prefix_len(any::<calicogen::net::Cidr>()); }
check! { let _: calicogen::net::Family = calicogen::net::Cidr::family(any::<calicogen::net::Cidr>()); }
check! { let _: calicogen::net::Cidr = calicogen::net::Cidr::masked(any::<calicogen::net::Cidr>()); }
check! { let _: bool = calicogen::net::Cidr::has_host_bits(any::<calicogen::net::Cidr>()); }
check! { let _: std::net::IpAddr = calicogen::net::Cidr::first(any::<calicogen::net::Cidr>()); }
check! { let _: std::net::IpAddr = calicogen::net::Cidr::last(any::<calicogen::net::Cidr>()); }
check! { let _: bool = calicogen::net::Cidr::contains(any::<calicogen::net::Cidr>(), any::<calicogen::net::Cidr>()); }
check! { let _: bool = calicogen::net::Cidr::contains_address(any::<calicogen::net::Cidr>(), any::<std::net::IpAddr>()); }
check! { let _: bool = calicogen::net::Cidr::overlaps(any::<calicogen::net::Cidr>(), any::<calicogen::net::Cidr>()); }
check! { let _: ipnet::IpNet = calicogen::net::Cidr::net(any::<calicogen::net::Cidr>()); }
check! { fn is<T: Clone + Copy + Eq + From<ipnet::IpNet> + From<std::net::IpAddr> + Ord + PartialEq + PartialOrd + Send + Sync + serde::de::Deserialize<'static> + serde::ser::Serialize + std::fmt::Debug + std::fmt::Display + std::hash::Hash + std::str::FromStr>() {} is::<calicogen::net::Cidr>(); }
check! { use calicogen::net::CidrError as E; match any::<calicogen::net::CidrError>() { E::Address(..) => E::Address(any::<calicogen::net::AddressError>()), E::NoPrefix(..) => E::NoPrefix(any::<std::net::IpAddr>()), E::BadPrefix => E::BadPrefix, E::PrefixTooLong(..) => E::PrefixTooLong(any::<calicogen::net::Family>()), }; }
check! { fn is<T: Clone + Copy + Eq + From<calicogen::net::AddressError> + PartialEq + Send + Sync + std::error::Error + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen::net::CidrError>(); }
check! { use calicogen::net::Family as E; match any::<calicogen::net::Family>() { E::V4 => E::V4, E::V6 => E::V6, }; }
check! { let _: calicogen::net::Family = calicogen::net::Family::of(any::<std::net::IpAddr>()); }
check! { let _: Option<calicogen::net::Family> = calicogen::net::Family::from_version(any::<i64>()); }
check! { let _: u8 = calicogen::net::Family::version(any::<calicogen::net::Family>()); }
check! { let _: u8 = calicogen::net::Family::bits(any::<calicogen::net::Family>()); }
check! { fn is<T: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + std::fmt::Debug + std::fmt::Display + std::hash::Hash>() {} is::<calicogen::net::Family>(); }
check! { use calicogen::net::Port as E; match any::<calicogen::net::Port>() { E::Number(..) => E::Number(any::<u16>()), E::Range(..) => E::Range(any::<u16>(), any::<u16>()), E::Name(..) => E::Name(any::<String>()), }; }
check! { let _: Result<calicogen::net::Port, calicogen::net::PortError> = calicogen::net::Port::from_value(any::<&serde_json::Value>()); }
check! { let _: Result<calicogen::net::Port, calicogen::net::PortError> = calicogen::net::Port::parse(any::<&str>()); }
check! { let _: Option<std::ops::RangeInclusive<u16>> = calicogen::net::Port::numbers(any::<&calicogen::net::Port>()); }
check! { let _: Option<&str> = calicogen::net::Port::name(any::<&calicogen::net::Port>()); }
check! { fn is<T: Clone + Eq + Ord + PartialEq + PartialOrd + Send + Sync + std::fmt::Debug + std::fmt::Display + std::hash::Hash>() {} is::<calicogen::net::Port>(); }
check! { use calicogen::net::PortError as E; match any::<calicogen::net::PortError>() { E::OutOfRange => E::OutOfRange, E::Backwards => E::Backwards, E::Malformed => E::Malformed, }; }
check! { fn is<T: Clone + Copy + Eq + PartialEq + Send + Sync + std::error::Error + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen::net::PortError>(); }
check! { use calicogen::net::PortNameError as E; match any::<calicogen::net::PortNameError>() { E::TooLong => E::TooLong, E::BadCharacter => E::BadCharacter, E::NoLetter => E::NoLetter, E::MisplacedDash => E::MisplacedDash, }; }
check! { fn is<T: Clone + Copy + Eq + PartialEq + Send + Sync + std::error::Error + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen::net::PortNameError>(); }
check! { let _: calicogen::net::Protocol = calicogen::net::Protocol::ICMP; }
check! { let _: calicogen::net::Protocol = calicogen::net::Protocol::TCP; }
check! { let _: calicogen::net::Protocol = calicogen::net::Protocol::UDP; }
check! { let _: calicogen::net::Protocol = calicogen::net::Protocol::ICMPV6; }
check! { let _: calicogen::net::Protocol = calicogen::net::Protocol::SCTP; }
check! { let _: calicogen::net::Protocol = calicogen::net::Protocol::UDPLITE; }
check! { let _: calicogen::net::Protocol = calicogen::net::Protocol::from_number(any::<u8>()); }
check! { let _: Result<calicogen::net::Protocol, calicogen::net::ProtocolError> = calicogen::net::Protocol::from_value(any::<&serde_json::Value>()); }
check! { let _: Result<calicogen::net::Protocol, calicogen::net::ProtocolError> = calicogen::net::Protocol::parse(any::<&str>()); }
check! { let _: Result<calicogen::net::Protocol, calicogen::net::ProtocolError> = calicogen::net::Protocol::parse_any_case(any::<&str>()); }
check! { let _: u8 = calicogen::net::Protocol::number(any::<calicogen::net::Protocol>()); }
check! { let _: Option<&'static str> = calicogen::net::Protocol::name(any::<calicogen::net::Protocol>()); }
check! { let _: bool = calicogen::net::Protocol::has_ports(any::<calicogen::net::Protocol>()); }
check! { let _: bool = calicogen::net::Protocol::is_icmp(any::<calicogen::net::Protocol>()); }
check! { fn is<T: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + std::fmt::Debug + std::fmt::Display + std::hash::Hash>() {} is::<calicogen::net::Protocol>(); }
check! { use calicogen::net::ProtocolError as E; match any::<calicogen::net::ProtocolError>() { E::WrongCase(..) => E::WrongCase(any::<calicogen::net::Protocol>()), E::OutOfRange => E::OutOfRange, E::Unknown => E::Unknown, }; }
check! { fn is<T: Clone + Copy + Eq + PartialEq + Send + Sync + std::error::Error + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen::net::ProtocolError>(); }
check! { let _: Result<(), calicogen::net::PortNameError> = calicogen::net::check_port_name(any::<&str>()); }
check! { let _: Result<std::net::IpAddr, calicogen::net::AddressError> = calicogen::net::parse_address(any::<&str>()); }
check! { let _: Result<std::net::IpAddr, calicogen::net::AddressError> = calicogen::net::parse_address_strict(any::<&str>()); }
check! { let _: &[&str; 2] = &calicogen::nomad::ARCHITECTURES; }
check! { let it: calicogen::nomad::Checked = any(); let _: &calicogen::nomad::spec::Spec = &it.spec; let _: &calicogen::nomad::site::Site = &it.site; let _: &Vec<calicogen::Diagnostic> = &it.warnings; }
check! { let _: Result<calicogen::nomad::site::Host<'_>, Vec<calicogen::Diagnostic>> = calicogen::nomad::Checked::host(any::<&calicogen::nomad::Checked>(), any::<&str>()); }
check! { let _: Result<(), Vec<calicogen::Diagnostic>> = calicogen::nomad::Checked::require_network(any::<&calicogen::nomad::Checked>(), any::<&str>()); }
check! { let _: Vec<calicogen::nomad::render::File> = calicogen::nomad::Checked::files(any::<&calicogen::nomad::Checked>(), any::<&calicogen::nomad::site::Host<'_>>(), any::<&calicogen::nomad::render::Program>()); }
check! { fn is<T: Clone + Send + Sync + std::fmt::Debug>() {} is::<calicogen::nomad::Checked>(); }
check! { let _: calicogen::nomad::RuleOrder = calicogen::nomad::RuleOrder { jump: any::<String>(), accept: any::<String>(), drop: any::<String>() }; }
check! { let _: Result<calicogen::nomad::RuleOrder, String> = calicogen::nomad::RuleOrder::parse(any::<&str>()); }
check! { fn is<T: Clone + Default + Eq + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen::nomad::RuleOrder>(); }
check! { let _: Result<calicogen::nomad::Checked, Vec<calicogen::Diagnostic>> = calicogen::nomad::from_value(any::<&serde_json::Value>()); }
check! { use calicogen::nomad::host::Error as E; match any::<calicogen::nomad::host::Error>() { E::NotInstalled { .. } => E::NotInstalled { program: any::<&'static str>() }, E::Failed { .. } => E::Failed { command: any::<String>(), complaint: any::<String>() }, E::Io { .. } => E::Io { action: any::<String>(), cause: any::<std::io::Error>() }, other => other, }; }
check! { fn is<T: Send + Sync + std::error::Error + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen::nomad::host::Error>(); }
check! { let _: calicogen::nomad::host::Facts = calicogen::nomad::host::Facts { devices: any::<Vec<String>>(), has_nomad: any::<bool>() }; }
check! { let _: Result<calicogen::nomad::host::Facts, calicogen::nomad::host::Error> = calicogen::nomad::host::Facts::of_this_machine(); }
check! { let _: Option<calicogen::Diagnostic> = calicogen::nomad::host::Facts::refusal(any::<&calicogen::nomad::host::Facts>(), any::<&calicogen::nomad::site::Host<'_>>()); }
check! { fn is<T: Clone + Default + Send + Sync + std::fmt::Debug>() {} is::<calicogen::nomad::host::Facts>(); }
check! { let _: calicogen::nomad::host::Outcome = calicogen::nomad::host::Outcome { changes: any::<Vec<String>>(), diagnostics: any::<Vec<calicogen::Diagnostic>>() }; }
check! { fn is<T: Default + Send + Sync + std::fmt::Debug>() {} is::<calicogen::nomad::host::Outcome>(); }
check! { let _: Result<(Vec<calicogen::Diagnostic>, usize), calicogen::nomad::host::Error> = calicogen::nomad::host::check(any::<&calicogen::nomad::site::Host<'_>>(), any::<Option<&str>>()); }
check! { let _: Result<calicogen::nomad::host::Outcome, calicogen::nomad::host::Error> = calicogen::nomad::host::down(any::<Option<&str>>()); }
check! { let _: Result<String, calicogen::nomad::host::Error> = calicogen::nomad::host::own_name(any::<&calicogen::nomad::site::Site>()); }
check! { let _: Vec<std::path::PathBuf> = calicogen::nomad::host::stale_files(any::<&calicogen::nomad::site::Host<'_>>(), any::<&std::path::Path>()); }
check! { let _: Result<calicogen::nomad::host::Outcome, calicogen::nomad::host::Error> = calicogen::nomad::host::up(any::<&calicogen::nomad::site::Host<'_>>(), any::<Option<&str>>(), any::<bool>()); }
check! { let _: &u32 = &calicogen::nomad::ids::MAX_VNI; }
check! { let _: calicogen::nomad::ids::Macs = calicogen::nomad::ids::Macs { bridge: any::<String>(), tunnel: any::<String>(), shim: any::<String>() }; }
check! { let _: calicogen::nomad::ids::Macs = calicogen::nomad::ids::Macs::new(any::<std::net::Ipv4Addr>(), any::<u8>(), any::<&str>()); }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen::nomad::ids::Macs>(); }
check! { let _: String = calicogen::nomad::ids::mac(any::<&str>()); }
check! { let _: u8 = calicogen::nomad::ids::router_id(any::<&str>()); }
check! { let _: u32 = calicogen::nomad::ids::vni(any::<ipnet::Ipv4Net>()); }
check! { let _: calicogen::nomad::import::Imported = calicogen::nomad::import::Imported { spec: any::<calicogen::nomad::spec::Spec>(), warnings: any::<Vec<calicogen::Diagnostic>>() }; }
check! { fn is<T: Clone + Send + Sync + std::fmt::Debug>() {} is::<calicogen::nomad::import::Imported>(); }
check! { let _: calicogen::nomad::import::Known = calicogen::nomad::import::Known { addresses: any::<std::collections::BTreeMap<String, std::net::Ipv4Addr>>(), vip: any::<Option<ipnet::Ipv4Net>>() }; }
check! { fn is<T: Clone + Default + Send + Sync + std::fmt::Debug>() {} is::<calicogen::nomad::import::Known>(); }
check! { let _: calicogen::nomad::import::Root = calicogen::nomad::import::Root { path: any::<std::path::PathBuf>(), name: any::<Option<String>>() }; }
check! { fn is<T: Clone + Send + Sync + std::fmt::Debug>() {} is::<calicogen::nomad::import::Root>(); }
check! { let _: Result<calicogen::nomad::import::Imported, Vec<calicogen::Diagnostic>> = calicogen::nomad::import::import(any::<&[calicogen::nomad::import::Root]>(), any::<&calicogen::nomad::import::Known>()); }
check! { let _: &&str = &calicogen::nomad::paths::CNI_RESULTS; }
check! { let _: &&str = &calicogen::nomad::paths::CONFLISTS; }
check! { let _: &&str = &calicogen::nomad::paths::IPTABLES_RULES; }
check! { let _: &&str = &calicogen::nomad::paths::KEEPALIVED; }
check! { let _: &&str = &calicogen::nomad::paths::LEASES; }
check! { let _: &&str = &calicogen::nomad::paths::NFTABLES_RULES; }
check! { let _: &&str = &calicogen::nomad::paths::NOMAD_CONFIG; }
check! { let _: &&str = &calicogen::nomad::paths::PLUGINS; }
check! { let _: &&str = &calicogen::nomad::paths::PROGRAM; }
check! { let _: &&str = &calicogen::nomad::paths::SERVICE; }
check! { let _: &&str = &calicogen::nomad::paths::SPEC; }
check! { let _: &&str = &calicogen::nomad::paths::TIMER; }
check! { let _: calicogen::nomad::plan::Pin = calicogen::nomad::plan::Pin { within: any::<Vec<String>>(), key: any::<String>(), value: any::<serde_json::Value>() }; }
check! { fn is<T: Clone + PartialEq + Send + Sync + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen::nomad::plan::Pin>(); }
check! { let _: calicogen::nomad::plan::Plan = calicogen::nomad::plan::Plan { pins: any::<Vec<calicogen::nomad::plan::Pin>>(), bytes: any::<Vec<u8>>(), site: any::<calicogen::nomad::site::Site>() }; }
check! { fn is<T: Clone + Send + Sync + std::fmt::Debug>() {} is::<calicogen::nomad::plan::Plan>(); }
check! { let _: Result<calicogen::nomad::plan::Plan, Vec<calicogen::Diagnostic>> = calicogen::nomad::plan::plan(any::<&str>(), any::<&[u8]>()); }
check! { use calicogen::nomad::plugins::Error as E; match any::<calicogen::nomad::plugins::Error>() { E::Architecture(..) => E::Architecture(any::<String>()), E::Download(..) => E::Download(any::<calicogen::download::Error>()), E::Checksum(..) => E::Checksum(any::<String>()), E::Archive { .. } => E::Archive { location: any::<String>(), cause: any::<std::io::Error>() }, E::Write(..) => E::Write(any::<calicogen::files::WriteError>()), other => other, }; }
check! { fn is<T: From<calicogen::download::Error> + From<calicogen::files::WriteError> + Send + Sync + std::error::Error + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen::nomad::plugins::Error>(); }
check! { let _: calicogen::nomad::plugins::Installed = calicogen::nomad::plugins::Installed { changed: any::<bool>(), summary: any::<String>() }; }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen::nomad::plugins::Installed>(); }
check! { let _: Result<calicogen::nomad::plugins::Installed, calicogen::nomad::plugins::Error> = calicogen::nomad::plugins::install(any::<&calicogen::nomad::site::Plugins>(), any::<Option<&str>>(), any::<&std::path::Path>(), any::<bool>(), any::<&calicogen::download::Downloader>()); }
check! { let _: Result<calicogen::nomad::Checked, Vec<calicogen::Diagnostic>> = calicogen::nomad::read(any::<&str>(), any::<Vec<u8>>()); }
check! { let _: calicogen::nomad::render::File = calicogen::nomad::render::File { path: any::<String>(), content: any::<String>(), secret: any::<bool>(), reader: any::<calicogen::nomad::render::Reader>() }; }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen::nomad::render::File>(); }
check! { let _: calicogen::nomad::render::HostNetwork = calicogen::nomad::render::HostNetwork { name: any::<String>(), cidr: any::<ipnet::IpNet>(), interface: any::<Option<String>>() }; }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen::nomad::render::HostNetwork>(); }
check! { fn is<T: Clone + Default + Eq + PartialEq + Send + Sync + std::fmt::Debug + std::str::FromStr>() {} is::<calicogen::nomad::render::Program>(); }
check! { use calicogen::nomad::render::Reader as E; match any::<calicogen::nomad::render::Reader>() { E::Calicogen => E::Calicogen, E::Nomad => E::Nomad, E::Systemd => E::Systemd, E::Keepalived => E::Keepalived, }; }
check! { fn is<T: Clone + Copy + Eq + PartialEq + Send + Sync + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen::nomad::render::Reader>(); }
check! { let _: std::collections::BTreeSet<&std::path::Path> = calicogen::nomad::render::folders(any::<&[calicogen::nomad::render::File]>()); }
check! { let _: Vec<calicogen::nomad::render::HostNetwork> = calicogen::nomad::render::host_networks(any::<&calicogen::nomad::site::Host<'_>>()); }
check! { let _: bool = calicogen::nomad::render::is_our_conflist(any::<&[u8]>()); }
check! { let _: &&[&calicogen::rules::Rule] = &calicogen::nomad::rules::RULES; }
check! { let _: calicogen::nomad::site::Agent = calicogen::nomad::site::Agent { address: any::<std::net::Ipv4Addr>(), interface: any::<Option<String>>(), public: any::<Vec<ipnet::IpNet>>() }; }
check! { fn is<T: Clone + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen::nomad::site::Agent>(); }
check! { let _: calicogen::nomad::site::Endpoint<'_> = calicogen::nomad::site::Endpoint { network: any::<&calicogen::nomad::site::Network>(), local: any::<std::net::Ipv4Addr>(), uplink: any::<Option<&str>>(), address: any::<std::net::Ipv4Addr>(), macs: any::<calicogen::nomad::ids::Macs>(), containers: any::<Option<(calicogen::nomad::spec::Attachment, calicogen::nomad::site::Slice)>>(), peers: any::<std::collections::BTreeSet<std::net::Ipv4Addr>>() }; }
check! { let _: bool = <calicogen::nomad::site::Endpoint<'_>>::has_shim(any::<&calicogen::nomad::site::Endpoint<'_>>()); }
check! { let _: String = <calicogen::nomad::site::Endpoint<'_>>::device(any::<&calicogen::nomad::site::Endpoint<'_>>()); }
check! { fn is<T: Clone + Send + Sync + std::fmt::Debug>() {} is::<calicogen::nomad::site::Endpoint<'static>>(); }
check! { let _: calicogen::nomad::site::Firewall = calicogen::nomad::site::Firewall { provider: any::<calicogen::nomad::spec::Provider>(), nat: any::<bool>(), vxlan: any::<bool>(), cut_off: any::<bool>(), connect: any::<Vec<std::collections::BTreeSet<String>>>(), order: any::<calicogen::nomad::RuleOrder>() }; }
check! { fn is<T: Clone + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen::nomad::site::Firewall>(); }
check! { let _: calicogen::nomad::site::Host<'_> = calicogen::nomad::site::Host { site: any::<&calicogen::nomad::site::Site>(), name: any::<&str>(), own: any::<&calicogen::nomad::site::Agent>(), ingress: any::<Option<&calicogen::nomad::site::Ingress>>(), endpoints: any::<Vec<calicogen::nomad::site::Endpoint<'_>>>() }; }
check! { let _: Option<&str> = <calicogen::nomad::site::Host<'_>>::uplink(any::<&calicogen::nomad::site::Host<'_>>()); }
check! { let _: Vec<&'static str> = <calicogen::nomad::site::Host<'_>>::tools(any::<&calicogen::nomad::site::Host<'_>>()); }
check! { let _: Vec<std::net::Ipv4Addr> = <calicogen::nomad::site::Host<'_>>::vrrp_peers(any::<&calicogen::nomad::site::Host<'_>>()); }
check! { fn is<T: Clone + Send + Sync + std::fmt::Debug>() {} is::<calicogen::nomad::site::Host<'static>>(); }
check! { let _: calicogen::nomad::site::Ingress = calicogen::nomad::site::Ingress { vip: any::<ipnet::Ipv4Net>(), vip6: any::<Option<ipnet::Ipv6Net>>(), hosts: any::<std::collections::BTreeMap<String, calicogen::nomad::site::Agent>>(), router_id: any::<u8>(), password: any::<Option<String>>(), options: any::<std::collections::BTreeMap<String, String>>() }; }
check! { fn is<T: Clone + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen::nomad::site::Ingress>(); }
check! { let _: calicogen::nomad::site::Member = calicogen::nomad::site::Member { slot: any::<u32>(), attachment: any::<calicogen::nomad::spec::Attachment>() }; }
check! { fn is<T: Clone + Copy + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen::nomad::site::Member>(); }
check! { let _: calicogen::nomad::site::Network = calicogen::nomad::site::Network { name: any::<String>(), cidr: any::<ipnet::Ipv4Net>(), vni: any::<u32>(), slots: any::<u32>(), slot_size: any::<u32>(), members: any::<std::collections::BTreeMap<String, calicogen::nomad::site::Member>>(), peers: any::<std::collections::BTreeSet<std::net::Ipv4Addr>>(), interface: any::<Option<String>>(), learning: any::<bool>(), cni_proto_version: any::<String>() }; }
check! { let _: std::net::Ipv4Addr = calicogen::nomad::site::Network::gateway(any::<&calicogen::nomad::site::Network>()); }
check! { let _: calicogen::nomad::site::Slice = calicogen::nomad::site::Network::slice(any::<&calicogen::nomad::site::Network>(), any::<u32>()); }
check! { let _: String = calicogen::nomad::site::Network::bridge(any::<&calicogen::nomad::site::Network>()); }
check! { let _: String = calicogen::nomad::site::Network::tunnel(any::<&calicogen::nomad::site::Network>()); }
check! { let _: String = calicogen::nomad::site::Network::shim(any::<&calicogen::nomad::site::Network>()); }
check! { fn is<T: Clone + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen::nomad::site::Network>(); }
check! { let _: calicogen::nomad::site::Plugins = calicogen::nomad::site::Plugins { version: any::<String>(), base_url: any::<String>(), sha256: any::<std::collections::BTreeMap<String, String>>() }; }
check! { fn is<T: Clone + PartialEq + Send + Sync + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen::nomad::site::Plugins>(); }
check! { let _: calicogen::nomad::site::Site = calicogen::nomad::site::Site { agents: any::<std::collections::BTreeMap<String, calicogen::nomad::site::Agent>>(), networks: any::<Vec<calicogen::nomad::site::Network>>(), ingress: any::<Option<calicogen::nomad::site::Ingress>>(), firewall: any::<calicogen::nomad::site::Firewall>(), interface: any::<Option<String>>(), mtu: any::<u32>(), port: any::<u16>(), repair_interval: any::<String>(), plugins: any::<calicogen::nomad::site::Plugins>() }; }
check! { let _: Option<calicogen::nomad::site::Host<'_>> = calicogen::nomad::site::Site::host(any::<&calicogen::nomad::site::Site>(), any::<&str>()); }
check! { fn is(_: impl Iterator<Item = &'static str>) {} is(calicogen::nomad::site::Site::host_names(any::<&calicogen::nomad::site::Site>())); }
check! { let _: u32 = calicogen::nomad::site::Site::container_mtu(any::<&calicogen::nomad::site::Site>()); }
check! { fn is<T: Clone + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen::nomad::site::Site>(); }
check! { let _: calicogen::nomad::site::Slice = calicogen::nomad::site::Slice { host: any::<std::net::Ipv4Addr>(), first: any::<std::net::Ipv4Addr>(), last: any::<std::net::Ipv4Addr>() }; }
check! { fn is<T: Clone + Copy + Eq + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen::nomad::site::Slice>(); }
check! { let _: &u32 = &calicogen::nomad::site::TUNNEL_OVERHEAD; }
check! { use calicogen::nomad::spec::Attachment as E; match any::<calicogen::nomad::spec::Attachment>() { E::Bridge => E::Bridge, E::Macvlan => E::Macvlan, }; }
check! { fn is<T: Clone + Copy + Default + Eq + PartialEq + Send + Sync + serde::de::Deserialize<'static> + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen::nomad::spec::Attachment>(); }
check! { let _: calicogen::nomad::spec::FirewallSpec = calicogen::nomad::spec::FirewallSpec { provider: any::<Option<calicogen::nomad::spec::Provider>>(), nat: any::<Option<bool>>(), vxlan: any::<Option<bool>>(), cut_off: any::<Option<bool>>(), connect: any::<Option<Vec<Vec<String>>>>(), rule_order: any::<Option<String>>() }; }
check! { fn is<T: Clone + Default + PartialEq + Send + Sync + serde::de::Deserialize<'static> + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen::nomad::spec::FirewallSpec>(); }
check! { let _: calicogen::nomad::spec::HostSpec = calicogen::nomad::spec::HostSpec { address: any::<String>(), slot: any::<Option<u32>>(), network_slots: any::<Option<indexmap::IndexMap<String, u32>>>(), attachment: any::<Option<calicogen::nomad::spec::Attachment>>(), interface: any::<Option<String>>(), public: any::<Option<Vec<String>>>() }; }
check! { fn is<T: Clone + Default + PartialEq + Send + Sync + serde::de::Deserialize<'static> + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen::nomad::spec::HostSpec>(); }
check! { let _: calicogen::nomad::spec::IngressHostSpec = calicogen::nomad::spec::IngressHostSpec { address: any::<String>(), interface: any::<Option<String>>() }; }
check! { fn is<T: Clone + Default + PartialEq + Send + Sync + serde::de::Deserialize<'static> + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen::nomad::spec::IngressHostSpec>(); }
check! { let _: calicogen::nomad::spec::IngressSpec = calicogen::nomad::spec::IngressSpec { vip: any::<String>(), vip6: any::<Option<String>>(), hosts: any::<Option<indexmap::IndexMap<String, calicogen::nomad::spec::IngressHostSpec>>>(), router_id: any::<Option<u32>>(), environment: any::<Option<String>>(), password: any::<Option<String>>(), options: any::<Option<indexmap::IndexMap<String, serde_json::Value>>>() }; }
check! { fn is<T: Clone + Default + PartialEq + Send + Sync + serde::de::Deserialize<'static> + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen::nomad::spec::IngressSpec>(); }
check! { let _: calicogen::nomad::spec::NetworkSpec = calicogen::nomad::spec::NetworkSpec { cidr: any::<String>(), slots: any::<Option<u32>>(), slot_size: any::<Option<u32>>(), vni: any::<Option<u32>>(), hosts: any::<Option<Vec<String>>>(), peers: any::<Option<Vec<String>>>(), attachment: any::<Option<calicogen::nomad::spec::Attachment>>(), interface: any::<Option<String>>(), learning: any::<Option<bool>>(), cni_proto_version: any::<Option<String>>() }; }
check! { fn is<T: Clone + Default + PartialEq + Send + Sync + serde::de::Deserialize<'static> + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen::nomad::spec::NetworkSpec>(); }
check! { let _: calicogen::nomad::spec::PluginsSpec = calicogen::nomad::spec::PluginsSpec { version: any::<Option<String>>(), base_url: any::<Option<String>>(), sha256: any::<Option<indexmap::IndexMap<String, String>>>() }; }
check! { fn is<T: Clone + Default + PartialEq + Send + Sync + serde::de::Deserialize<'static> + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen::nomad::spec::PluginsSpec>(); }
check! { use calicogen::nomad::spec::Provider as E; match any::<calicogen::nomad::spec::Provider>() { E::Iptables => E::Iptables, E::Nftables => E::Nftables, E::None => E::None, }; }
check! { fn is<T: Clone + Copy + Default + Eq + PartialEq + Send + Sync + serde::de::Deserialize<'static> + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen::nomad::spec::Provider>(); }
check! { let _: calicogen::nomad::spec::Spec = calicogen::nomad::spec::Spec { hosts: any::<indexmap::IndexMap<String, calicogen::nomad::spec::HostSpec>>(), networks: any::<indexmap::IndexMap<String, calicogen::nomad::spec::NetworkSpec>>(), attachment: any::<Option<calicogen::nomad::spec::Attachment>>(), interface: any::<Option<String>>(), mtu: any::<Option<u32>>(), port: any::<Option<u16>>(), ingress: any::<Option<calicogen::nomad::spec::IngressSpec>>(), firewall: any::<Option<calicogen::nomad::spec::FirewallSpec>>(), repair_interval: any::<Option<String>>(), plugins: any::<Option<calicogen::nomad::spec::PluginsSpec>>() }; }
check! { let _: String = calicogen::nomad::spec::Spec::to_yaml(any::<&calicogen::nomad::spec::Spec>()); }
check! { let _: serde_json::Value = calicogen::nomad::spec::Spec::to_value(any::<&calicogen::nomad::spec::Spec>()); }
check! { fn is<T: Clone + Default + PartialEq + Send + Sync + serde::de::Deserialize<'static> + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen::nomad::spec::Spec>(); }
check! { let _: Result<usize, calicogen::files::WriteError> = calicogen::nomad::write(any::<&std::path::Path>(), any::<&calicogen::nomad::site::Host<'_>>(), any::<&[calicogen::nomad::render::File]>()); }
check! { let _: Result<Vec<calicogen::Document>, calicogen::cluster::Error> = calicogen::policy::fetch(any::<&calicogen::cluster::Cluster>()); }
check! { let _: (calicogen::Checked, calicogen_policy::State) = calicogen::policy::load(any::<calicogen::Inputs>(), any::<&calicogen::Overrides>(), any::<&[calicogen::Document]>(), any::<bool>()); }
check! { let _: usize = calicogen::policy::manifests_passed_over(any::<&calicogen::Checked>()); }
check! { let _: calicogen::protocol::Answer = calicogen::protocol::Answer { result: any::<serde_json::Value>(), diagnostics: any::<Vec<calicogen::Diagnostic>>() }; }
check! { [P0: Into<serde_json::Value>] let _: calicogen::protocol::Answer = calicogen::protocol::Answer::of(any::<P0>()); }
check! { let _: calicogen::protocol::Answer = calicogen::protocol::Answer::refusing(any::<Vec<calicogen::Diagnostic>>()); }
check! { fn is<T: Default + Send + Sync + std::fmt::Debug>() {} is::<calicogen::protocol::Answer>(); }
check! { let _: Box<(dyn std::error::Error)> = any::<calicogen::protocol::Failure>(); }
check! { let _: Result<calicogen::protocol::Answer, calicogen::protocol::Failure> = any::<calicogen::protocol::Outcome>(); }
check! { let _: &u64 = &calicogen::protocol::PROTOCOL; }
check! { let _: &str = <calicogen::protocol::Request<'_>>::op(any::<&calicogen::protocol::Request<'_>>()); }
check! { [T: serde::de::DeserializeOwned] let _: Result<Option<T>, calicogen::protocol::Failure> = <calicogen::protocol::Request<'_>>::get(any::<&calicogen::protocol::Request<'_>>(), any::<&str>()); }
check! { let _: bool = <calicogen::protocol::Request<'_>>::has(any::<&calicogen::protocol::Request<'_>>(), any::<&str>()); }
check! { [T: serde::de::DeserializeOwned] let _: Result<T, calicogen::protocol::Failure> = <calicogen::protocol::Request<'_>>::require(any::<&calicogen::protocol::Request<'_>>(), any::<&str>()); }
check! { let _: Result<bool, calicogen::protocol::Failure> = <calicogen::protocol::Request<'_>>::flag(any::<&calicogen::protocol::Request<'_>>(), any::<&str>()); }
check! { let _: Result<Vec<String>, calicogen::protocol::Failure> = <calicogen::protocol::Request<'_>>::secrets(any::<&calicogen::protocol::Request<'_>>()); }
check! { let _: Option<Result<_, calicogen::Diagnostic>> = <calicogen::protocol::Request<'_>>::data(any::<&calicogen::protocol::Request<'_>>(), any::<&str>()); }
check! { let _: calicogen::Inputs = <calicogen::protocol::Request<'_>>::inputs(any::<&calicogen::protocol::Request<'_>>(), any::<&str>()); }
check! { let _: Result<calicogen::Overrides, calicogen::protocol::Failure> = <calicogen::protocol::Request<'_>>::overrides(any::<&calicogen::protocol::Request<'_>>()); }
check! { let _: Result<calicogen::Checked, calicogen::protocol::Failure> = <calicogen::protocol::Request<'_>>::checked(any::<&calicogen::protocol::Request<'_>>()); }
check! { fn is<T: Send + Sync + std::fmt::Debug>() {} is::<calicogen::protocol::Request<'static>>(); }
check! { let _: calicogen::protocol::Unfinished = calicogen::protocol::Unfinished { answer: any::<calicogen::protocol::Answer>(), error: any::<String>() }; }
check! { fn is<T: Send + Sync + std::error::Error + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen::protocol::Unfinished>(); }
check! { let _: String = calicogen::protocol::call(any::<&str>()); }
check! { let _: String = calicogen::protocol::call_bytes(any::<&[u8]>()); }
check! { let _: String = calicogen::report::github(any::<&[calicogen::Diagnostic]>()); }
check! { let _: String = calicogen::report::json(any::<&[calicogen::Diagnostic]>()); }
check! { let _: String = calicogen::report::sarif(any::<&[calicogen::Diagnostic]>()); }
check! { let _: Option<String> = calicogen::report::tally(any::<&[calicogen::Diagnostic]>()); }
check! { let _: String = calicogen::report::text(any::<&[calicogen::Diagnostic]>(), any::<bool>()); }
check! { let _: calicogen::rules::Rule = calicogen::rules::Rule { code: any::<&'static str>(), layer: any::<calicogen::Layer>(), severity: any::<calicogen::Severity>(), releases: any(), summary: any::<&'static str>(), explanation: any::<&'static str>(), fires: any::<&'static str>(), passes: any::<&'static str>(), check: any() }; }
check! { let _: calicogen::rules::Rule = calicogen::rules::Rule::base(any::<calicogen::Layer>(), any::<calicogen::Severity>()); }
check! { fn is<T: Send + Sync + std::fmt::Debug>() {} is::<calicogen::rules::Rule>(); }
check! { fn is(_: impl Iterator<Item = &'static calicogen::rules::Rule>) {} is(calicogen::rules::about_resources()); }
check! { let _: &'static [&'static calicogen::rules::Rule] = calicogen::rules::all(); }
check! { let _: Option<&'static calicogen::rules::Rule> = calicogen::rules::find(any::<&str>()); }
check! { let _: Result<String, String> = calicogen::rules::ignorable(any::<&str>()); }
check! { let _: String = calicogen::wording::counted(any::<usize>(), any::<&str>()); }
check! { [P0: IntoIterator<Item = &'static str>] let _: Option<String> = calicogen::wording::did_you_mean(any::<&str>(), any::<P0>()); }
check! { [T: std::fmt::Display, P1: IntoIterator<Item = T>] let _: String = calicogen::wording::first_few(any::<P1>(), any::<usize>()); }
check! { [T: std::fmt::Display, P1: IntoIterator<Item = T>] let _: String = calicogen::wording::listed(any::<P1>(), any::<&str>()); }
check! { [P0: IntoIterator<Item = &'static str>] let _: Option<&str> = calicogen::wording::nearest(any::<&str>(), any::<P0>()); }
check! { let _: String = calicogen::wording::quoted(any::<&str>()); }
check! { let _: String = calicogen::wording::shown(any::<&serde_json::Value>()); }
check! { let _: &'static str = calicogen::wording::type_of(any::<&serde_json::Value>()); }
check! { let _: calicogen::yaml::Fault = calicogen::yaml::Fault { path: any(), diagnostic: any::<calicogen::Diagnostic>(), only_for_kubectl: any::<bool>() }; }
check! { fn is<T: Send + Sync + std::fmt::Debug>() {} is::<calicogen::yaml::Fault>(); }
check! { let _: &usize = &calicogen::yaml::MAX_ALIASED_NODES; }
check! { let _: &usize = &calicogen::yaml::MAX_DEPTH; }
check! { let _: calicogen::yaml::Reader<'_> = <calicogen::yaml::Reader<'_>>::new(any::<&_>(), any::<u32>()); }
check! { fn is<T: Iterator + Send + Sync>() {} is::<calicogen::yaml::Reader<'static>>(); }
check! { let _: calicogen::yaml::Tree = calicogen::yaml::Tree { root: any(), faults: any::<Vec<calicogen::yaml::Fault>>() }; }
check! { fn is<T: Send + Sync + std::fmt::Debug>() {} is::<calicogen::yaml::Tree>(); }
check! { let _: String = calicogen::yaml::quote(any::<&str>()); }
check! { let _: Result<Vec<serde_json::Value>, Box<calicogen::Diagnostic>> = calicogen::yaml::read_values(any::<&str>(), any::<Vec<u8>>()); }
check! { let _: Option<bool> = calicogen::yaml::scalar::boolean(any::<&str>()); }
check! { let _: Option<serde_json::Number> = calicogen::yaml::scalar::decimal(any::<&str>()); }
check! { let _: bool = calicogen::yaml::scalar::is_null(any::<&str>()); }
check! { let _: Option<serde_json::Number> = calicogen::yaml::scalar::number(any::<&str>()); }
check! { let _: Option<serde_json::Value> = calicogen::yaml::scalar::resolve(any::<&str>()); }
check! { let _: String = calicogen::yaml::write(any::<&serde_json::Value>()); }
check! { let _: String = calicogen::yaml::write_compact(any::<&serde_json::Value>()); }
check! { [P0: IntoIterator<Item = &'static serde_json::Value>] let _: String = calicogen::yaml::write_stream(any::<P0>()); }
check! { let _: () = calicogen::yaml::write_to(any::<&mut String>(), any::<&serde_json::Value>()); }
check! { use calicogen_policy::Doubt as E; match any::<calicogen_policy::Doubt>() { E::Http => E::Http, E::Service => E::Service, E::Address => E::Address, E::SourcePort => E::SourcePort, E::Unreadable => E::Unreadable, E::Tier => E::Tier, E::Profile => E::Profile, }; }
check! { fn is<T: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + serde::ser::Serialize + std::fmt::Debug + std::fmt::Display + std::hash::Hash>() {} is::<calicogen_policy::Doubt>(); }
check! { let _: &&[(&str, &str)] = &calicogen_policy::LIVE_KINDS; }
check! { let _: calicogen_policy::Model<'_> = <calicogen_policy::Model<'_>>::new(any::<&calicogen_policy::State>()); }
check! { fn is<T: Send + Sync + std::fmt::Debug>() {} is::<calicogen_policy::Model<'static>>(); }
check! { let _: &&[&calicogen::rules::Rule] = &calicogen_policy::RULES; }
check! { let it: calicogen_policy::State = any(); let _: &calicogen_policy::objects::Settings = &it.settings; }
check! { let _: () = calicogen_policy::State::put(any::<&mut calicogen_policy::State>(), any::<calicogen_policy::objects::Object>()); }
check! { let _: () = calicogen_policy::State::remove(any::<&mut calicogen_policy::State>(), any::<&calicogen_policy::objects::ObjectKey>()); }
check! { let _: bool = calicogen_policy::State::has_workloads(any::<&calicogen_policy::State>()); }
check! { let _: () = calicogen_policy::State::adopt_workloads(any::<&mut calicogen_policy::State>(), any::<&calicogen_policy::State>()); }
check! { let _: calicogen_policy::State = calicogen_policy::State::read(any::<&calicogen::Project>(), any::<&[calicogen::Document]>(), any::<&mut _>()); }
check! { fn is<T: Clone + Default + Send + Sync + std::fmt::Debug>() {} is::<calicogen_policy::State>(); }
check! { let _: () = calicogen_policy::check(any::<&calicogen::Project>(), any::<&mut _>()); }
check! { let _: calicogen_policy::configurator::CommitError = calicogen_policy::configurator::CommitError { 0: any::<Vec<(String, calicogen_policy::configurator::RenderError)>>() }; }
check! { fn is<T: Send + Sync + std::error::Error + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen_policy::configurator::CommitError>(); }
check! { let _: calicogen_policy::configurator::Configurator<'_> = <calicogen_policy::configurator::Configurator<'_>>::new(any::<calicogen_policy::configurator::Options>()); }
check! { [P0: calicogen_policy::configurator::Renderer] let _: () = <calicogen_policy::configurator::Configurator<'_>>::register(any::<&mut calicogen_policy::configurator::Configurator<'_>>(), any::<P0>()); }
check! { let _: calicogen_policy::configurator::Transaction<'_, '_> = <calicogen_policy::configurator::Configurator<'_>>::transaction(any::<&mut calicogen_policy::configurator::Configurator<'_>>()); }
check! { let _: calicogen_policy::configurator::Transaction<'_, '_> = <calicogen_policy::configurator::Configurator<'_>>::resync(any::<&mut calicogen_policy::configurator::Configurator<'_>>()); }
check! { let _: &calicogen_policy::State = <calicogen_policy::configurator::Configurator<'_>>::state(any::<&calicogen_policy::configurator::Configurator<'_>>()); }
check! { let _: &std::sync::Arc<calicogen_policy::tables::Tables> = <calicogen_policy::configurator::Configurator<'_>>::tables(any::<&calicogen_policy::configurator::Configurator<'_>>()); }
check! { fn is<T: Send>() {} is::<calicogen_policy::configurator::Configurator<'static>>(); }
check! { let _: calicogen_policy::configurator::Options = calicogen_policy::configurator::Options { parallel: any::<bool>(), nat_loopback: any::<Option<std::net::IpAddr>>() }; }
check! { fn is<T: Clone + Copy + Default + Eq + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen_policy::configurator::Options>(); }
check! { let _: Box<(dyn std::error::Error + Send + Sync)> = any::<calicogen_policy::configurator::RenderError>(); }
check! { [S: calicogen_policy::configurator::Renderer] let _: &str = S::name(any::<&S>()); }
check! { [S: calicogen_policy::configurator::Renderer] let _: Result<(), calicogen_policy::configurator::RenderError> = S::commit(any::<&mut S>(), any::<&calicogen_policy::tables::Change>()); }
check! { #[derive()] struct Own; impl calicogen_policy::configurator::Renderer for Own { fn name(self: &Self) -> &str { any() } fn commit(self: &mut Self, change: &calicogen_policy::tables::Change) -> Result<(), calicogen_policy::configurator::RenderError> { any() } } }
check! { let _: () = <calicogen_policy::configurator::Transaction<'_, '_>>::put(any::<&mut calicogen_policy::configurator::Transaction<'_, '_>>(), any::<calicogen_policy::objects::Object>()); }
check! { let _: &[calicogen_policy::read::Fault] = <calicogen_policy::configurator::Transaction<'_, '_>>::read(any::<&mut calicogen_policy::configurator::Transaction<'_, '_>>(), any::<&calicogen::Document>()); }
check! { let _: () = <calicogen_policy::configurator::Transaction<'_, '_>>::remove(any::<&mut calicogen_policy::configurator::Transaction<'_, '_>>(), any::<calicogen_policy::objects::ObjectKey>()); }
check! { let _: () = <calicogen_policy::configurator::Transaction<'_, '_>>::remove_pod(any::<&mut calicogen_policy::configurator::Transaction<'_, '_>>(), any::<calicogen_policy::objects::Name>()); }
check! { let _: () = <calicogen_policy::configurator::Transaction<'_, '_>>::configure(any::<&mut calicogen_policy::configurator::Transaction<'_, '_>>(), any::<calicogen_policy::objects::Settings>()); }
check! { let _: Result<(), calicogen_policy::configurator::CommitError> = <calicogen_policy::configurator::Transaction<'_, '_>>::commit(any::<calicogen_policy::configurator::Transaction<'_, '_>>()); }
check! { fn is<T: Send>() {} is::<calicogen_policy::configurator::Transaction<'static, 'static>>(); }
check! { let _: Vec<calicogen::Diagnostic> = calicogen_policy::expect::check(any::<&calicogen::Project>(), any::<&[calicogen::Document]>()); }
check! { let _: [(&'static str, serde_json::Value); 2] = calicogen_policy::inventory_schema(); }
check! { let _: calicogen_policy::map::Access = calicogen_policy::map::Access { allowed: any::<calicogen_policy::sets::Traffic>(), undecided: any::<calicogen_policy::sets::Traffic>() }; }
check! { let _: bool = calicogen_policy::map::Access::is_closed(any::<&calicogen_policy::map::Access>()); }
check! { fn is<T: Clone + Default + Eq + PartialEq + Send + Sync + std::fmt::Debug + std::hash::Hash>() {} is::<calicogen_policy::map::Access>(); }
check! { let it: calicogen_policy::map::Connection<'_> = any(); let _: &calicogen::net::Family = &it.family; let _: &&calicogen_policy::map::Party = &it.from; let _: &&calicogen_policy::map::Party = &it.to; let _: &&calicogen_policy::map::Access = &it.access; }
check! { fn is<T: Clone + Copy + Send + Sync + std::fmt::Debug>() {} is::<calicogen_policy::map::Connection<'static>>(); }
check! { let it: calicogen_policy::map::Difference = any(); let _: &Vec<calicogen_policy::map::Shift> = &it.shifts; }
check! { let _: Result<calicogen_policy::map::Difference, calicogen_policy::map::MapError> = calicogen_policy::map::Difference::between(any::<&calicogen_policy::Model<'_>>(), any::<&calicogen_policy::Model<'_>>(), any::<&[String]>()); }
check! { let _: serde_json::Value = calicogen_policy::map::Difference::to_json(any::<&calicogen_policy::map::Difference>()); }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen_policy::map::Difference>(); }
check! { use calicogen_policy::map::Format as E; match any::<calicogen_policy::map::Format>() { E::Text => E::Text, E::Json => E::Json, E::Dot => E::Dot, E::Html => E::Html, }; }
check! { fn is<T: Clone + Copy + Eq + PartialEq + Send + Sync + serde::de::Deserialize<'static> + std::fmt::Debug>() {} is::<calicogen_policy::map::Format>(); }
check! { let _: &usize = &calicogen_policy::map::MOST_PARTIES; }
check! { [P0: std::io::Write] let _: std::io::Result<()> = <calicogen_policy::map::Map<'_>>::write(any::<&calicogen_policy::map::Map<'_>>(), any::<calicogen_policy::map::Format>(), any::<&mut P0>()); }
check! { let _: bool = <calicogen_policy::map::Map<'_>>::is_empty(any::<&calicogen_policy::map::Map<'_>>()); }
check! { let _: Result<calicogen_policy::map::Map<'_>, calicogen_policy::map::MapError> = <calicogen_policy::map::Map<'_>>::new(any::<&calicogen_policy::Model<'_>>(), any::<&[String]>()); }
check! { fn is(_: impl Iterator<Item = calicogen_policy::map::Connection<'static>>) {} is(<calicogen_policy::map::Map<'_>>::connections(any::<&calicogen_policy::map::Map<'_>>())); }
check! { fn is<T: Send + Sync + std::fmt::Debug>() {} is::<calicogen_policy::map::Map<'static>>(); }
check! { use calicogen_policy::map::MapError as E; match any::<calicogen_policy::map::MapError>() { E::TooLarge(..) => E::TooLarge(any::<usize>()), E::UnknownNamespace { .. } => E::UnknownNamespace { name: any::<String>(), help: any::<String>() }, }; }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + std::error::Error + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen_policy::map::MapError>(); }
check! { let _: calicogen_policy::map::Party = calicogen_policy::map::Party { name: any::<String>(), kind: any::<calicogen_policy::map::PartyKind>(), namespace: any::<Option<String>>(), pods: any::<Vec<String>>(), addresses: any::<Vec<String>>() }; }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen_policy::map::Party>(); }
check! { use calicogen_policy::map::PartyKind as E; match any::<calicogen_policy::map::PartyKind>() { E::Pods => E::Pods, E::Template => E::Template, E::Host => E::Host, E::Outside => E::Outside, }; }
check! { fn is<T: Clone + Copy + Eq + PartialEq + Send + Sync + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen_policy::map::PartyKind>(); }
check! { let _: calicogen_policy::map::Shift = calicogen_policy::map::Shift { family: any::<calicogen::net::Family>(), from: any::<String>(), to: any::<String>(), opened: any::<calicogen_policy::sets::Traffic>(), closed: any::<calicogen_policy::sets::Traffic>(), undecided: any::<calicogen_policy::sets::Traffic>() }; }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen_policy::map::Shift>(); }
check! { use calicogen_policy::objects::Action as E; match any::<calicogen_policy::objects::Action>() { E::Allow => E::Allow, E::Deny => E::Deny, E::Pass => E::Pass, E::Log => E::Log, }; }
check! { let _: &'static str = calicogen_policy::objects::Action::as_str(any::<calicogen_policy::objects::Action>()); }
check! { fn is<T: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + std::fmt::Debug + std::fmt::Display + std::hash::Hash>() {} is::<calicogen_policy::objects::Action>(); }
check! { use calicogen_policy::objects::Direction as E; match any::<calicogen_policy::objects::Direction>() { E::Ingress => E::Ingress, E::Egress => E::Egress, }; }
check! { let _: [calicogen_policy::objects::Direction; 2] = calicogen_policy::objects::Direction::BOTH; }
check! { let _: &'static str = calicogen_policy::objects::Direction::key(any::<calicogen_policy::objects::Direction>()); }
check! { fn is<T: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + std::fmt::Debug + std::fmt::Display + std::hash::Hash>() {} is::<calicogen_policy::objects::Direction>(); }
check! { let _: calicogen_policy::objects::EndpointSlice = calicogen_policy::objects::EndpointSlice { name: any::<calicogen_policy::objects::Name>(), service: any::<compact_str::CompactString>(), addresses: any::<calicogen_policy::sets::Addresses>(), ports: any::<calicogen_policy::sets::Traffic>() }; }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen_policy::objects::EndpointSlice>(); }
check! { let _: calicogen_policy::objects::Host = calicogen_policy::objects::Host { name: any::<calicogen_policy::objects::Name>(), node: any::<compact_str::CompactString>(), labels: any::<calicogen_policy::objects::Labels>(), addresses: any::<Vec<std::net::IpAddr>>(), ports: any::<Vec<calicogen_policy::objects::NamedPort>>(), profiles: any::<calicogen_policy::objects::Profiles>() }; }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen_policy::objects::Host>(); }
check! { let _: calicogen_policy::objects::Labelled = calicogen_policy::objects::Labelled { name: any::<calicogen_policy::objects::Name>(), labels: any::<calicogen_policy::objects::Labels>() }; }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen_policy::objects::Labelled>(); }
check! { let _: Option<&str> = calicogen_policy::objects::Labels::get(any::<&calicogen_policy::objects::Labels>(), any::<&str>()); }
check! { fn is(_: impl Iterator<Item = (&'static str, &'static str)>) {} is(calicogen_policy::objects::Labels::iter(any::<&calicogen_policy::objects::Labels>())); }
check! { let _: bool = calicogen_policy::objects::Labels::includes(any::<&calicogen_policy::objects::Labels>(), any::<&calicogen_policy::objects::Labels>()); }
check! { fn is<T: Clone + Default + Eq + Ord + PartialEq + PartialOrd + Send + Sync + std::fmt::Debug + std::hash::Hash>() {} is::<calicogen_policy::objects::Labels>(); }
check! { let _: calicogen_policy::objects::Name = calicogen_policy::objects::Name { namespace: any::<compact_str::CompactString>(), name: any::<compact_str::CompactString>() }; }
check! { let _: calicogen_policy::objects::Name = calicogen_policy::objects::Name::new(any::<&str>(), any::<&str>()); }
check! { let _: calicogen_policy::objects::Name = calicogen_policy::objects::Name::global(any::<&str>()); }
check! { let _: Option<&str> = calicogen_policy::objects::Name::namespace(any::<&calicogen_policy::objects::Name>()); }
check! { fn is<T: Clone + Default + Eq + Ord + PartialEq + PartialOrd + Send + Sync + std::fmt::Debug + std::fmt::Display + std::hash::Hash>() {} is::<calicogen_policy::objects::Name>(); }
check! { let _: calicogen_policy::objects::NamedPort = calicogen_policy::objects::NamedPort { name: any::<compact_str::CompactString>(), protocol: any::<calicogen::net::Protocol>(), port: any::<u16>() }; }
check! { fn is<T: Clone + Eq + Ord + PartialEq + PartialOrd + Send + Sync + std::fmt::Debug + std::hash::Hash>() {} is::<calicogen_policy::objects::NamedPort>(); }
check! { let _: calicogen_policy::objects::NetworkSet = calicogen_policy::objects::NetworkSet { name: any::<calicogen_policy::objects::Name>(), labels: any::<calicogen_policy::objects::Labels>(), addresses: any::<calicogen_policy::sets::Addresses>() }; }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen_policy::objects::NetworkSet>(); }
check! { use calicogen_policy::objects::Object as E; match any::<calicogen_policy::objects::Object>() { E::Pod(..) => E::Pod(any::<calicogen_policy::objects::Pod>()), E::Policy(..) => E::Policy(any::<calicogen_policy::objects::Policy>()), E::Tier(..) => E::Tier(any::<calicogen_policy::objects::Tier>()), E::NetworkSet(..) => E::NetworkSet(any::<calicogen_policy::objects::NetworkSet>()), E::Host(..) => E::Host(any::<calicogen_policy::objects::Host>()), E::Namespace(..) => E::Namespace(any::<calicogen_policy::objects::Labelled>()), E::ServiceAccount(..) => E::ServiceAccount(any::<calicogen_policy::objects::Labelled>()), E::EndpointSlice(..) => E::EndpointSlice(any::<calicogen_policy::objects::EndpointSlice>()), }; }
check! { let _: calicogen_policy::objects::ObjectKey = calicogen_policy::objects::Object::key(any::<&calicogen_policy::objects::Object>()); }
check! { fn is<T: Clone + Send + Sync + std::fmt::Debug>() {} is::<calicogen_policy::objects::Object>(); }
check! { use calicogen_policy::objects::ObjectKey as E; match any::<calicogen_policy::objects::ObjectKey>() { E::Pod(..) => E::Pod(any::<calicogen_policy::objects::Name>()), E::Template(..) => E::Template(any::<calicogen_policy::objects::Name>()), E::Policy(..) => E::Policy(any::<calicogen_policy::objects::PolicyKey>()), E::Tier(..) => E::Tier(any::<compact_str::CompactString>()), E::NetworkSet(..) => E::NetworkSet(any::<calicogen_policy::objects::Name>()), E::Host(..) => E::Host(any::<calicogen_policy::objects::Name>()), E::Namespace(..) => E::Namespace(any::<compact_str::CompactString>()), E::ServiceAccount(..) => E::ServiceAccount(any::<calicogen_policy::objects::Name>()), E::EndpointSlice(..) => E::EndpointSlice(any::<calicogen_policy::objects::Name>()), }; }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + std::fmt::Debug + std::hash::Hash>() {} is::<calicogen_policy::objects::ObjectKey>(); }
check! { let _: calicogen_policy::objects::Pod = calicogen_policy::objects::Pod { name: any::<calicogen_policy::objects::Name>(), workload: any::<compact_str::CompactString>(), is_template: any::<bool>(), labels: any::<calicogen_policy::objects::Labels>(), service_account: any::<compact_str::CompactString>(), ports: any::<Vec<calicogen_policy::objects::NamedPort>>(), addresses: any::<Vec<std::net::IpAddr>>(), network: any::<calicogen_policy::objects::PodNetwork>(), node: any::<compact_str::CompactString>(), node_addresses: any::<Vec<std::net::IpAddr>>() }; }
check! { let _: calicogen_policy::objects::Pod = calicogen_policy::objects::Pod::new(any::<calicogen_policy::objects::Name>()); }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen_policy::objects::Pod>(); }
check! { use calicogen_policy::objects::PodNetwork as E; match any::<calicogen_policy::objects::PodNetwork>() { E::Own => E::Own, E::Host => E::Host, E::Finished => E::Finished, }; }
check! { fn is<T: Clone + Copy + Default + Eq + PartialEq + Send + Sync + std::fmt::Debug + std::hash::Hash>() {} is::<calicogen_policy::objects::PodNetwork>(); }
check! { let _: &calicogen_policy::objects::PolicyKey = calicogen_policy::objects::Policy::key(any::<&calicogen_policy::objects::Policy>()); }
check! { fn is<T: Clone + Send + Sync + std::fmt::Debug>() {} is::<calicogen_policy::objects::Policy>(); }
check! { let _: calicogen_policy::objects::PolicyKey = calicogen_policy::objects::PolicyKey { name: any::<calicogen_policy::objects::Name>(), kind: any::<calicogen_policy::objects::PolicyKind>(), staged: any::<bool>() }; }
check! { fn is<T: Clone + Eq + Ord + PartialEq + PartialOrd + Send + Sync + std::fmt::Debug + std::fmt::Display + std::hash::Hash>() {} is::<calicogen_policy::objects::PolicyKey>(); }
check! { use calicogen_policy::objects::PolicyKind as E; match any::<calicogen_policy::objects::PolicyKind>() { E::BuiltIn => E::BuiltIn, E::Global => E::Global, E::Namespaced => E::Namespaced, E::Kubernetes => E::Kubernetes, E::Cluster => E::Cluster, E::Admin => E::Admin, E::BaselineAdmin => E::BaselineAdmin, }; }
check! { let _: &'static str = calicogen_policy::objects::PolicyKind::as_str(any::<calicogen_policy::objects::PolicyKind>()); }
check! { fn is<T: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + std::fmt::Debug + std::hash::Hash>() {} is::<calicogen_policy::objects::PolicyKind>(); }
check! { use calicogen_policy::objects::Profiles as E; match any::<calicogen_policy::objects::Profiles>() { E::None => E::None, E::Allow => E::Allow, E::Unknown => E::Unknown, }; }
check! { fn is<T: Clone + Copy + Eq + PartialEq + Send + Sync + std::fmt::Debug + std::hash::Hash>() {} is::<calicogen_policy::objects::Profiles>(); }
check! { let _: calicogen_policy::objects::Settings = calicogen_policy::objects::Settings { release: any::<calicogen::Release>(), staged: any::<bool>(), pod_ranges: any::<calicogen_policy::sets::Addresses>(), node_ranges: any::<calicogen_policy::sets::Addresses>(), blocked_vxlan_port: any::<Option<u16>>(), blocks_ipip: any::<bool>() }; }
check! { let _: u16 = calicogen_policy::objects::Settings::VXLAN_PORT; }
check! { fn is<T: Clone + Default + Eq + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen_policy::objects::Settings>(); }
check! { let _: calicogen_policy::objects::Tier = calicogen_policy::objects::Tier { name: any::<compact_str::CompactString>(), order: any::<f64>(), passes: any::<bool>() }; }
check! { fn is<T: Clone + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen_policy::objects::Tier>(); }
check! { let _: calicogen_policy::reach::Answer = calicogen_policy::reach::Answer { verdict: any::<calicogen_policy::reach::Verdict>(), from: any::<String>(), to: any::<String>(), port: any::<String>(), ip_version: any::<u8>(), egress: any::<calicogen_policy::reach::Side>(), ingress: any::<calicogen_policy::reach::Side>(), notes: any::<Vec<String>>() }; }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + serde::ser::Serialize + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen_policy::reach::Answer>(); }
check! { let _: calicogen_policy::reach::Oracle<'_> = <calicogen_policy::reach::Oracle<'_>>::new(any::<&calicogen_policy::Model<'_>>()); }
check! { let _: Result<calicogen_policy::reach::Answer, calicogen_policy::reach::ReachError> = <calicogen_policy::reach::Oracle<'_>>::ask(any::<&calicogen_policy::reach::Oracle<'_>>(), any::<&calicogen_policy::reach::Question>()); }
check! { fn is<T: Send + std::fmt::Debug>() {} is::<calicogen_policy::reach::Oracle<'static>>(); }
check! { let _: calicogen_policy::reach::Question = calicogen_policy::reach::Question { from: any::<calicogen_policy::reach::Target>(), to: any::<calicogen_policy::reach::Target>(), port: any::<calicogen_policy::sets::Traffic>(), source_port: any::<Option<u16>>(), family: any::<Option<calicogen::net::Family>>() }; }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen_policy::reach::Question>(); }
check! { use calicogen_policy::reach::ReachError as E; match any::<calicogen_policy::reach::ReachError>() { E::Unknown { .. } => E::Unknown { name: any::<calicogen_policy::objects::Name>(), nearest: any::<Option<String>>() }, E::Finished(..) => E::Finished(any::<calicogen_policy::objects::Name>()), E::NoCommonFamily => E::NoCommonFamily, }; }
check! { let _: Option<String> = calicogen_policy::reach::ReachError::help(any::<&calicogen_policy::reach::ReachError>()); }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + std::error::Error + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen_policy::reach::ReachError>(); }
check! { let _: calicogen_policy::reach::Reason = calicogen_policy::reach::Reason { action: any::<&'static str>(), tier: any::<Option<String>>(), sources: any::<Vec<calicogen_policy::reach::Source>>(), doubt: any::<Option<calicogen_policy::Doubt>>(), text: any::<String>() }; }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen_policy::reach::Reason>(); }
check! { let _: calicogen_policy::reach::Side = calicogen_policy::reach::Side { verdict: any::<calicogen_policy::reach::Verdict>(), reasons: any::<Vec<calicogen_policy::reach::Reason>>() }; }
check! { let _: Option<&calicogen_policy::reach::Reason> = calicogen_policy::reach::Side::deciding_reason(any::<&calicogen_policy::reach::Side>()); }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + serde::ser::Serialize + std::fmt::Debug>() {} is::<calicogen_policy::reach::Side>(); }
check! { let _: calicogen_policy::reach::Source = calicogen_policy::reach::Source { policy: any::<String>(), rule: any::<Option<String>>(), file: any::<Option<String>>(), line: any::<Option<u32>>() }; }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + serde::ser::Serialize + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen_policy::reach::Source>(); }
check! { use calicogen_policy::reach::Target as E; match any::<calicogen_policy::reach::Target>() { E::Workload(..) => E::Workload(any::<calicogen_policy::objects::Name>()), E::Address(..) => E::Address(any::<std::net::IpAddr>()), }; }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + std::fmt::Debug + std::fmt::Display + std::str::FromStr>() {} is::<calicogen_policy::reach::Target>(); }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + std::error::Error + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen_policy::reach::TargetError>(); }
check! { use calicogen_policy::reach::Verdict as E; match any::<calicogen_policy::reach::Verdict>() { E::Deny => E::Deny, E::Undecided => E::Undecided, E::Allow => E::Allow, }; }
check! { fn is<T: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + serde::ser::Serialize + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen_policy::reach::Verdict>(); }
check! { let _: calicogen_policy::read::Fault = calicogen_policy::read::Fault { path: any(), message: any::<String>(), help: any::<Option<String>>(), stored: any::<bool>() }; }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen_policy::read::Fault>(); }
check! { let _: Option<calicogen_policy::objects::Object> = calicogen_policy::read::Reader::read(any::<&mut calicogen_policy::read::Reader>(), any::<&calicogen::Document>()); }
check! { let _: &[calicogen_policy::read::Fault] = calicogen_policy::read::Reader::faults(any::<&calicogen_policy::read::Reader>()); }
check! { fn is<T: Default + Send + Sync + std::fmt::Debug>() {} is::<calicogen_policy::read::Reader>(); }
check! { let _: bool = calicogen_policy::read::is_read(any::<&calicogen::Document>()); }
check! { use calicogen_policy::render::Format as E; match any::<calicogen_policy::render::Format>() { E::Text => E::Text, E::Json => E::Json, E::Nftables => E::Nftables, }; }
check! { [P0: std::io::Write] let _: std::io::Result<()> = calicogen_policy::render::Format::write(any::<calicogen_policy::render::Format>(), any::<&calicogen_policy::tables::Tables>(), any::<&mut P0>()); }
check! { let _: Vec<String> = calicogen_policy::render::Format::caveats(any::<calicogen_policy::render::Format>(), any::<&calicogen_policy::tables::Tables>()); }
check! { fn is<T: Clone + Copy + Eq + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen_policy::render::Format>(); }
check! { [W: Send + std::io::Write] let _: calicogen_policy::render::Printer<W> = <calicogen_policy::render::Printer<W>>::new(any::<calicogen_policy::render::Format>(), any::<W>()); }
check! { let _: calicogen_policy::sets::Ranges<std::net::IpAddr> = any::<calicogen_policy::sets::Addresses>(); }
check! { let _: calicogen_policy::sets::Families = calicogen_policy::sets::Families::BOTH; }
check! { let _: calicogen_policy::sets::Families = calicogen_policy::sets::Families::intersection(any::<calicogen_policy::sets::Families>(), any::<calicogen_policy::sets::Families>()); }
check! { let _: calicogen_policy::sets::Families = calicogen_policy::sets::Families::union(any::<calicogen_policy::sets::Families>(), any::<calicogen_policy::sets::Families>()); }
check! { let _: bool = calicogen_policy::sets::Families::contains(any::<calicogen_policy::sets::Families>(), any::<calicogen::net::Family>()); }
check! { let _: bool = calicogen_policy::sets::Families::covers(any::<calicogen_policy::sets::Families>(), any::<calicogen_policy::sets::Families>()); }
check! { let _: bool = calicogen_policy::sets::Families::is_empty(any::<calicogen_policy::sets::Families>()); }
check! { fn is(_: impl Iterator<Item = calicogen::net::Family>) {} is(calicogen_policy::sets::Families::iter(any::<calicogen_policy::sets::Families>())); }
check! { let _: calicogen_policy::sets::Addresses = calicogen_policy::sets::Families::addresses(any::<calicogen_policy::sets::Families>()); }
check! { fn is<T: Clone + Copy + Eq + From<calicogen::net::Family> + PartialEq + Send + Sync + std::fmt::Debug + std::hash::Hash>() {} is::<calicogen_policy::sets::Families>(); }
check! { [S: calicogen_policy::sets::Point] let _: Option<S> = S::next(any::<S>()); }
check! { [S: calicogen_policy::sets::Point] let _: Option<S> = S::previous(any::<S>()); }
check! { #[derive(PartialEq, Eq, PartialOrd, Ord, Clone, Copy)] struct Own; impl calicogen_policy::sets::Point for Own { fn next(self: Self) -> Option<Self> { any() } fn previous(self: Self) -> Option<Self> { any() } } }
check! { [P0: IntoIterator<Item = ipnet::IpNet>] let _: calicogen_policy::sets::Ranges<std::net::IpAddr> = <calicogen_policy::sets::Ranges<std::net::IpAddr>>::of_nets(any::<P0>()); }
check! { let _: calicogen_policy::sets::Ranges<std::net::IpAddr> = <calicogen_policy::sets::Ranges<std::net::IpAddr>>::of_family(any::<calicogen::net::Family>()); }
check! { let _: calicogen_policy::sets::Ranges<std::net::IpAddr> = <calicogen_policy::sets::Ranges<std::net::IpAddr>>::in_family(any::<&calicogen_policy::sets::Ranges<std::net::IpAddr>>(), any::<calicogen::net::Family>()); }
check! { let _: calicogen_policy::sets::Families = <calicogen_policy::sets::Ranges<std::net::IpAddr>>::families(any::<&calicogen_policy::sets::Ranges<std::net::IpAddr>>()); }
check! { let _: u128 = <calicogen_policy::sets::Ranges<std::net::IpAddr>>::size(any::<&calicogen_policy::sets::Ranges<std::net::IpAddr>>()); }
check! { fn is(_: impl Iterator<Item = String>) {} is(<calicogen_policy::sets::Ranges<std::net::IpAddr>>::texts(any::<&calicogen_policy::sets::Ranges<std::net::IpAddr>>())); }
check! { [T: calicogen_policy::sets::Point] let _: calicogen_policy::sets::Ranges<T> = <calicogen_policy::sets::Ranges<T>>::between(any::<T>(), any::<T>()); }
check! { [T: calicogen_policy::sets::Point] let _: &[(T, T)] = <calicogen_policy::sets::Ranges<T>>::ranges(any::<&calicogen_policy::sets::Ranges<T>>()); }
check! { [T: calicogen_policy::sets::Point] let _: bool = <calicogen_policy::sets::Ranges<T>>::is_empty(any::<&calicogen_policy::sets::Ranges<T>>()); }
check! { [T: calicogen_policy::sets::Point] let _: bool = <calicogen_policy::sets::Ranges<T>>::contains(any::<&calicogen_policy::sets::Ranges<T>>(), any::<T>()); }
check! { [T: calicogen_policy::sets::Point] let _: bool = <calicogen_policy::sets::Ranges<T>>::covers(any::<&calicogen_policy::sets::Ranges<T>>(), any::<&calicogen_policy::sets::Ranges<T>>()); }
check! { [T: calicogen_policy::sets::Point] let _: bool = <calicogen_policy::sets::Ranges<T>>::overlaps(any::<&calicogen_policy::sets::Ranges<T>>(), any::<&calicogen_policy::sets::Ranges<T>>()); }
check! { [T: calicogen_policy::sets::Point] let _: calicogen_policy::sets::Ranges<T> = <calicogen_policy::sets::Ranges<T>>::union(any::<&calicogen_policy::sets::Ranges<T>>(), any::<&calicogen_policy::sets::Ranges<T>>()); }
check! { [T: calicogen_policy::sets::Point] let _: calicogen_policy::sets::Ranges<T> = <calicogen_policy::sets::Ranges<T>>::intersection(any::<&calicogen_policy::sets::Ranges<T>>(), any::<&calicogen_policy::sets::Ranges<T>>()); }
check! { [T: calicogen_policy::sets::Point] let _: calicogen_policy::sets::Ranges<T> = <calicogen_policy::sets::Ranges<T>>::without(any::<&calicogen_policy::sets::Ranges<T>>(), any::<&calicogen_policy::sets::Ranges<T>>()); }
check! { let _: calicogen_policy::sets::Ranges<u32> = <calicogen_policy::sets::Ranges<u32>>::everything(); }
check! { let _: calicogen_policy::sets::Ranges<u32> = <calicogen_policy::sets::Ranges<u32>>::protocol(any::<calicogen::net::Protocol>()); }
check! { let _: calicogen_policy::sets::Ranges<u32> = <calicogen_policy::sets::Ranges<u32>>::ports(any::<calicogen::net::Protocol>(), any::<std::ops::RangeInclusive<u16>>()); }
check! { let _: calicogen_policy::sets::Ranges<u32> = <calicogen_policy::sets::Ranges<u32>>::port(any::<calicogen::net::Protocol>(), any::<u16>()); }
check! { let _: calicogen_policy::sets::Ranges<u32> = <calicogen_policy::sets::Ranges<u32>>::icmp(any::<calicogen::net::Protocol>(), any::<u8>(), any::<Option<u8>>()); }
check! { let _: bool = <calicogen_policy::sets::Ranges<u32>>::is_everything(any::<&calicogen_policy::sets::Ranges<u32>>()); }
check! { let _: Vec<calicogen::net::Protocol> = <calicogen_policy::sets::Ranges<u32>>::protocols(any::<&calicogen_policy::sets::Ranges<u32>>()); }
check! { let _: bool = <calicogen_policy::sets::Ranges<u32>>::has_whole(any::<&calicogen_policy::sets::Ranges<u32>>(), any::<calicogen::net::Protocol>()); }
check! { fn is(_: impl Iterator<Item = (u16, u16)>) {} is(<calicogen_policy::sets::Ranges<u32>>::details(any::<&calicogen_policy::sets::Ranges<u32>>(), any::<calicogen::net::Protocol>())); }
check! { let _: Vec<String> = <calicogen_policy::sets::Ranges<u32>>::texts(any::<&calicogen_policy::sets::Ranges<u32>>()); }
check! { let _: Vec<String> = <calicogen_policy::sets::Ranges<u32>>::list(any::<&calicogen_policy::sets::Ranges<u32>>()); }
check! { let _: calicogen_policy::sets::Ranges<u32> = any::<calicogen_policy::sets::Traffic>(); }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + std::error::Error + std::fmt::Debug + std::fmt::Display>() {} is::<calicogen_policy::sets::TrafficError>(); }
check! { let _: calicogen_policy::tables::Chain = calicogen_policy::tables::Chain { policy: any::<calicogen_policy::objects::PolicyKey>(), direction: any::<calicogen_policy::objects::Direction>(), entries: any::<Vec<calicogen_policy::tables::Entry>>() }; }
check! { let _: String = calicogen_policy::tables::Chain::rules_text(any::<&calicogen_policy::tables::Chain>(), any::<&calicogen_policy::tables::Entry>()); }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen_policy::tables::Chain>(); }
check! { let _: calicogen_policy::tables::Change = calicogen_policy::tables::Change { resync: any::<bool>(), sets: any::<calicogen_policy::tables::Delta<calicogen_policy::tables::Id, std::sync::Arc<calicogen_policy::tables::Set>>>(), chains: any::<calicogen_policy::tables::Delta<calicogen_policy::tables::Id, std::sync::Arc<calicogen_policy::tables::Chain>>>(), tables: any::<calicogen_policy::tables::Delta<calicogen_policy::tables::Id, std::sync::Arc<calicogen_policy::tables::Table>>>(), pods: any::<calicogen_policy::tables::Delta<calicogen_policy::objects::Name, calicogen_policy::tables::PodTables>>() }; }
check! { let _: calicogen_policy::tables::Change = calicogen_policy::tables::Change::between(any::<Option<&calicogen_policy::tables::Tables>>(), any::<&calicogen_policy::tables::Tables>()); }
check! { let _: bool = calicogen_policy::tables::Change::is_empty(any::<&calicogen_policy::tables::Change>()); }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen_policy::tables::Change>(); }
check! { [K, V] let _: calicogen_policy::tables::Delta<K, V> = calicogen_policy::tables::Delta { updated: any::<Vec<calicogen_policy::tables::Update<K, V>>>(), removed: any::<Vec<(K, V)>>() }; }
check! { [K: Clone + Ord, V: Clone + PartialEq] let _: bool = <calicogen_policy::tables::Delta<K, V>>::is_empty(any::<&calicogen_policy::tables::Delta<K, V>>()); }
check! { let _: calicogen_policy::tables::Entry = calicogen_policy::tables::Entry { action: any::<calicogen_policy::objects::Action>(), families: any::<calicogen_policy::sets::Families>(), traffic: any::<calicogen_policy::sets::Traffic>(), source_ports: any::<Option<calicogen_policy::sets::Traffic>>(), source: any::<calicogen_policy::tables::Filter>(), destination: any::<calicogen_policy::tables::Filter>(), doubt: any::<Option<calicogen_policy::Doubt>>(), rules: any::<Vec<usize>>() }; }
check! { fn is(_: impl Iterator<Item = calicogen_policy::tables::Id>) {} is(calicogen_policy::tables::Entry::sets(any::<&calicogen_policy::tables::Entry>())); }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen_policy::tables::Entry>(); }
check! { let _: calicogen_policy::tables::Filter = calicogen_policy::tables::Filter { nets: any::<Option<calicogen_policy::sets::Addresses>>(), sets: any::<Vec<calicogen_policy::tables::Id>>(), not_sets: any::<Vec<calicogen_policy::tables::Id>>() }; }
check! { fn is<T: Clone + Default + Eq + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen_policy::tables::Filter>(); }
check! { fn is<T: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + std::fmt::Debug + std::fmt::Display + std::hash::Hash>() {} is::<calicogen_policy::tables::Id>(); }
check! { let _: calicogen_policy::tables::Members = calicogen_policy::tables::Members { ports: any::<calicogen_policy::sets::Traffic>(), addresses: any::<calicogen_policy::sets::Addresses>(), unaddressed: any::<Vec<calicogen_policy::objects::Name>>() }; }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen_policy::tables::Members>(); }
check! { let _: calicogen_policy::tables::PodTables = calicogen_policy::tables::PodTables { addresses: any::<Vec<std::net::IpAddr>>(), ingress: any::<Option<calicogen_policy::tables::Id>>(), egress: any::<Option<calicogen_policy::tables::Id>>() }; }
check! { let _: Option<calicogen_policy::tables::Id> = calicogen_policy::tables::PodTables::table(any::<&calicogen_policy::tables::PodTables>(), any::<calicogen_policy::objects::Direction>()); }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen_policy::tables::PodTables>(); }
check! { let _: calicogen_policy::tables::Set = calicogen_policy::tables::Set { description: any::<String>(), has_ports: any::<bool>(), members: any::<Vec<calicogen_policy::tables::Members>>() }; }
check! { let _: Vec<calicogen_policy::tables::Members> = calicogen_policy::tables::Set::without(any::<&calicogen_policy::tables::Set>(), any::<&calicogen_policy::tables::Set>()); }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen_policy::tables::Set>(); }
check! { let _: calicogen_policy::tables::Table = calicogen_policy::tables::Table { direction: any::<calicogen_policy::objects::Direction>(), tiers: any::<Vec<calicogen_policy::tables::TierChains>>() }; }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen_policy::tables::Table>(); }
check! { let _: calicogen_policy::tables::Tables = calicogen_policy::tables::Tables { pods: any::<std::collections::BTreeMap<calicogen_policy::objects::Name, calicogen_policy::tables::PodTables>>(), tables: any::<std::collections::BTreeMap<calicogen_policy::tables::Id, std::sync::Arc<calicogen_policy::tables::Table>>>(), chains: any::<std::collections::BTreeMap<calicogen_policy::tables::Id, std::sync::Arc<calicogen_policy::tables::Chain>>>(), sets: any::<std::collections::BTreeMap<calicogen_policy::tables::Id, std::sync::Arc<calicogen_policy::tables::Set>>>() }; }
check! { let _: () = calicogen_policy::tables::Tables::apply(any::<&mut calicogen_policy::tables::Tables>(), any::<&calicogen_policy::tables::Change>()); }
check! { let _: calicogen_policy::tables::Tables = calicogen_policy::tables::Tables::compile(any::<&calicogen_policy::Model<'_>>(), any::<Option<std::net::IpAddr>>()); }
check! { fn is<T: Clone + Default + Eq + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen_policy::tables::Tables>(); }
check! { let _: calicogen_policy::tables::TierChains = calicogen_policy::tables::TierChains { name: any::<compact_str::CompactString>(), chains: any::<Vec<calicogen_policy::tables::Id>>(), drops_rest: any::<bool>() }; }
check! { fn is<T: Clone + Eq + PartialEq + Send + Sync + std::fmt::Debug>() {} is::<calicogen_policy::tables::TierChains>(); }
check! { [K, V] let _: calicogen_policy::tables::Update<K, V> = calicogen_policy::tables::Update { key: any::<K>(), before: any::<Option<V>>(), after: any::<V>() }; }
