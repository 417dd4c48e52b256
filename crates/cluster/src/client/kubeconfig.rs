//! Finds and reads kubeconfigs, with the same reader as every other file.

use std::env;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use calicogen_core::Source;
use calicogen_core::codes::input::YAML_SYNTAX;
use calicogen_core::wording::listed;
use calicogen_core::yaml::Reader;
use http::Uri;
use kube::Config;
use kube::config::{AuthInfo, Cluster, ExecAuthCluster};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::letter_case::{Miscased, miscased};
use super::options::Target;
use super::proxy::Proxy;
use super::tls;
use crate::error::{Error, Result};

/// How to reach a cluster, and as whom.
pub(super) struct ClientConfig {
    pub(super) config: Config,
    pub(super) proxy: Option<Proxy>,
    /// Where the user is defined, unless it is a pod's service account.
    pub(super) user: Option<UserOrigin>,
}

/// The entry of a kubeconfig that defines a user.
#[derive(Clone)]
pub(super) struct UserOrigin {
    pub(super) file: PathBuf,
    pub(super) name: String,
}

/// One document of a kubeconfig. Only the entries in use are read further, so a fault in another does no harm.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Document {
    clusters: Vec<Named>,
    contexts: Vec<Named>,
    users: Vec<Named>,
    current_context: Option<String>,
    #[serde(skip)]
    file: PathBuf,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Named {
    name: String,
    cluster: Map<String, Value>,
    context: Context,
    user: Map<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Context {
    cluster: String,
    user: String,
    namespace: String,
}

/// The client's settings: from the named file, `$KUBECONFIG`, `~/.kube/config`, or the pod's service account.
pub(super) fn load(target: &Target) -> Result<ClientConfig> {
    let files = match &target.kubeconfig {
        Some(file) => vec![file.clone()],
        None => usual_files()?,
    };
    if files.is_empty() {
        return in_cluster(target);
    }
    let (mut documents, mut miscased_keys) = (Vec::new(), Vec::new());
    for file in &files {
        documents.extend(read(file, &mut miscased_keys)?);
    }
    settings(&documents, miscased_keys, target.context.as_deref()).map_err(|cause| {
        let names = files.iter().map(|file| file.display().to_string()).collect::<Vec<_>>().join(", ");
        Error::Kubeconfig(format!("cannot use the kubeconfig {names}: {cause}"))
    })
}

/// Like kubectl, passes over the files in `$KUBECONFIG` that do not exist. If none does, no other cluster is tried.
fn usual_files() -> Result<Vec<PathBuf>> {
    let Some(list) = env::var_os("KUBECONFIG").filter(|list| !list.is_empty()) else {
        return Ok(env::home_dir().map(|home| home.join(".kube/config")).into_iter().filter(|f| f.exists()).collect());
    };
    let files: Vec<PathBuf> = env::split_paths(&list).filter(|file| file.exists()).collect();
    if files.is_empty() {
        return Err(Error::Kubeconfig(format!("KUBECONFIG is {}, and there is no such file", list.display())));
    }
    Ok(files)
}

fn in_cluster(target: &Target) -> Result<ClientConfig> {
    if target.context.is_some() || env::var_os("KUBERNETES_SERVICE_HOST").is_none() {
        return Err(Error::Kubeconfig("there is no kubeconfig: name one with --kubeconfig or KUBECONFIG".into()));
    }
    let unusable = |cause: String| Error::Kubeconfig(format!("cannot use the pod's service account: {cause}"));
    let config = Config::incluster().map_err(|error| unusable(error.to_string()))?;
    Ok(ClientConfig { proxy: Proxy::from_env(&config.cluster_url).map_err(unusable)?, config, user: None })
}

/// The documents of a file. Keys in the wrong case that matter only to some contexts are added to `miscased_keys`.
fn read(file: &Path, miscased_keys: &mut Vec<Miscased>) -> Result<Vec<Document>> {
    let name = file.display().to_string();
    let unreadable = |cause: String| Error::Kubeconfig(format!("cannot read the kubeconfig {name}: {cause}"));
    let bytes = std::fs::read(file).map_err(|error| unreadable(error.to_string()))?;
    let source = Source::decode(&name, bytes).map_err(|problem| unreadable(problem.to_string()))?;

    let mut documents = Vec::new();
    for tree in Reader::new(&source, 0) {
        let tree = tree.map_err(|problem| unreadable(problem.to_string()))?;
        // Curly quotes and non-breaking spaces. The other faults would quote a value, which may be a token.
        if let Some(problem) = tree.faults.iter().find(|problem| problem.diagnostic.code == YAML_SYNTAX.code) {
            return Err(unreadable(problem.diagnostic.to_string()));
        }
        for key in miscased(&tree.root, &name) {
            if key.within.is_none() {
                return Err(unreadable(key.message));
            }
            miscased_keys.push(key);
        }
        let mut value = tree.root.to_value();
        drop_unset(&mut value);
        let document: Option<Document> = typed(value).map_err(unreadable)?;
        documents.extend(document.map(|document| Document { file: file.to_owned(), ..document }));
    }
    Ok(documents)
}

/// To kubectl, a null or an empty string is the same as no key. In a plugin's `args`, each is an empty argument.
fn drop_unset(value: &mut Value) {
    match value {
        Value::Object(map) => {
            map.retain(|_, value| !value.is_null() && *value != "");
            let arguments = map.get_mut("args").and_then(Value::as_array_mut).into_iter().flatten();
            arguments.filter(|argument| argument.is_null()).for_each(|argument| *argument = "".into());
            // An extension is the plugin's own data.
            map.iter_mut().filter(|(key, _)| *key != "extension").for_each(|(_, value)| drop_unset(value));
        }
        Value::Array(items) => {
            items.retain(|item| !item.is_null());
            items.iter_mut().for_each(drop_unset);
        }
        _ => {}
    }
}

fn typed<T: DeserializeOwned>(value: impl Into<Value>) -> Result<T, String> {
    serde_json::from_value(value.into()).map_err(|error| without_value(&error))
}

/// serde quotes the value that has the wrong type, and that may be a token.
fn without_value(error: &serde_json::Error) -> String {
    let text = error.to_string();
    match text.rsplit_once(", expected ") {
        Some((_, expected)) if expected.starts_with("struct ") || expected == "a map" => {
            "a value stands where a map belongs".to_owned()
        }
        Some((_, "a sequence")) => "a value stands where a list belongs".to_owned(),
        Some((_, expected)) => format!("a value is not {expected}"),
        None => text,
    }
}

/// The first entry of this name in one of the lists, and its file.
fn find<'a>(documents: &'a [Document], list: fn(&Document) -> &[Named], name: &str) -> Option<(&'a Named, &'a Path)> {
    documents.iter().find_map(|document| {
        list(document).iter().find(|named| named.name == name).map(|named| (named, document.file.as_path()))
    })
}

fn settings(documents: &[Document], miscased_keys: Vec<Miscased>, asked: Option<&str>) -> Result<ClientConfig, String> {
    let chosen = choose_context(documents, asked);
    let in_use = chosen.as_ref().map(|named| [&named.name, &named.context.cluster, &named.context.user]);
    let matters = |key: &Miscased| in_use.is_ok_and(|names| names.iter().any(|name| key.within.as_ref() == Some(name)));
    if let Some(key) = miscased_keys.into_iter().find(matters) {
        return Err(key.message);
    }
    let Named { name, context, .. } = chosen?;
    let Some((named, file)) = find(documents, |document| &document.clusters, &context.cluster) else {
        return Err(format!("it has no cluster `{}`, which the context `{name}` names", context.cluster));
    };
    let in_cluster = |cause: String| format!("in the cluster `{}`, {cause}", named.name);
    let cluster = read_cluster(named, file).map_err(in_cluster)?;
    let user = find(documents, |document| &document.users, &context.user);
    let auth_info = user.map(|(named, file)| read_user(named, file)).transpose();
    let mut auth_info =
        auth_info.map_err(|cause| format!("in the user `{}`, {cause}", context.user))?.unwrap_or_default();

    let details = ExecAuthCluster::try_from(&cluster).map_err(|error| in_cluster(error.to_string()))?;
    let mut config = Config::new(server_url(&cluster, &mut auth_info).map_err(in_cluster)?);
    config.root_cert = details.certificate_authority_data.as_deref().map(tls::roots).transpose().map_err(in_cluster)?;
    if !context.namespace.is_empty() {
        config.default_namespace.clone_from(&context.namespace);
    }
    config.accept_invalid_certs = cluster.insecure_skip_tls_verify.unwrap_or(false);
    config.tls_server_name = cluster.tls_server_name;
    if let Some(exec) = &mut auth_info.exec {
        exec.cluster = Some(details);
    }
    config.auth_info = auth_info;
    let proxy = match &cluster.proxy_url {
        Some(url) => Some(Proxy::parse(url, "`proxy-url`").map_err(in_cluster)?),
        None => Proxy::from_env(&config.cluster_url)?,
    };
    let user = user.map(|(named, file)| UserOrigin { file: file.to_owned(), name: named.name.clone() });
    Ok(ClientConfig { config, proxy, user })
}

fn choose_context<'a>(documents: &'a [Document], asked: Option<&str>) -> Result<&'a Named, String> {
    let contexts = || documents.iter().flat_map(|document| &document.contexts);
    let known: Vec<&str> = contexts().map(|context| context.name.as_str()).collect();
    match asked.or_else(|| documents.iter().find_map(|document| document.current_context.as_deref())) {
        _ if known.is_empty() => Err("it has no contexts".to_owned()),
        Some(name) => contexts()
            .find(|context| context.name == name)
            .ok_or_else(|| format!("it has no context `{name}`, only {}", known.join(", "))),
        None => Err(format!("it has no current context; choose {} with --context", listed(known, "or"))),
    }
}

fn read_cluster(named: &Named, file: &Path) -> Result<Cluster, String> {
    let mut fields = named.cluster.clone();
    if let Some(Value::Array(extensions)) = fields.get_mut("extensions") {
        extensions.retain(|extension| extension.get("name").is_some() && extension.get("extension").is_some());
    }
    let mut cluster: Cluster = typed(fields)?;
    cluster.certificate_authority.iter_mut().for_each(|path| resolve_path(path, file));
    // Go's base64 passes over line breaks.
    cluster.certificate_authority_data.iter_mut().for_each(|data| data.retain(|letter| !letter.is_whitespace()));
    Ok(cluster)
}

fn read_user(named: &Named, file: &Path) -> Result<AuthInfo, String> {
    let mut fields = named.user.clone();
    fields.remove("extensions");
    let mut user: AuthInfo = typed(fields)?;
    // A bare command is looked up on `PATH`.
    let command =
        user.exec.as_mut().and_then(|exec| exec.command.as_mut()).filter(|name| name.contains(MAIN_SEPARATOR));
    let paths = [user.client_certificate.as_mut(), user.client_key.as_mut(), user.token_file.as_mut(), command];
    paths.into_iter().flatten().for_each(|path| resolve_path(path, file));
    Ok(user)
}

/// Paths in a kubeconfig start at its folder.
fn resolve_path(path: &mut String, kubeconfig: &Path) {
    *path = kubeconfig.parent().unwrap_or(Path::new("")).join(&*path).display().to_string();
}

/// As in kubectl, a server without a scheme is plain HTTP, and is given no credentials.
fn server_url(cluster: &Cluster, user: &mut AuthInfo) -> Result<Uri, String> {
    let mut server = cluster.server.as_deref().ok_or("there is no `server`")?.trim().to_owned();
    if !server.contains("://") {
        server.insert_str(0, "http://");
        (user.token, user.token_file, user.password, user.auth_provider, user.exec) = (None, None, None, None, None);
    }
    let url = server.parse::<Uri>().ok().filter(|url| matches!(url.scheme_str(), Some("http" | "https")));
    url.ok_or_else(|| "`server` is not an http or https URL".to_owned())
}
