//! The fields that give inputs and override their settings.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use calicogen_core::inventory::data::Given;
use calicogen_core::inventory::parameters::{self, Door};
use serde::Deserialize;

use super::context::Context;
use super::data::{DataSource, in_checkout, inputs_of};
use super::error::{Error, Result};
use super::fields::{any_version, ignorable};
use super::input::{Data, Input};
use super::omitted::{Reading, Used};
use super::places::Places;
use crate::net::Cidr;
use crate::{Checked, ClusterFacts, Diagnostic, Inputs, Overrides, Version, load};

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Checks {
    pub inventory: Option<Input>,
    /// The parameters of the Puppet class `calicogen::install`, which `inventory` is merged over.
    pub class_parameters: Option<Data>,
    /// The variables of the Ansible role `install`, which `inventory` is merged over.
    pub role_variables: Option<Data>,
    #[serde(rename = "..data")]
    pub data: DataSource,
    #[serde(rename = "..places")]
    pub places: Places,
    /// What to leave out of the folders among the inputs, which only the CLI has.
    #[serde(skip)]
    pub exclude: Vec<load::Exclusion>,
    /// What the inputs are read for.
    #[serde(skip)]
    pub purpose: load::Purpose,
    /// Whether the manifests of kinds that calicogen does not know are needed too.
    #[serde(skip)]
    pub needs_every_kind: bool,
    #[serde(deserialize_with = "any_version")]
    pub release: Option<Version>,
    pub pod_cidrs: Vec<Cidr>,
    pub service_cidrs: Vec<Cidr>,
    pub node_cidrs: Vec<Cidr>,
    #[serde(deserialize_with = "ignorable")]
    pub ignore: Vec<String>,
    pub name: Option<String>,
    pub allow: Vec<String>,
}

impl Checks {
    /// Reads, renders and checks the inputs, which must be given and have no errors.
    pub(crate) fn valid(&self, context: &mut Context) -> Result<Arc<Checked>> {
        let used = if self.purpose == load::Purpose::Import { Used::Configuration } else { Used::Outputs };
        let (inputs, reading) = self.require()?.read()?;
        context.stage("checking");
        context.record_valid(reading, crate::check(inputs, &self.overrides()), used)
    }

    pub(crate) fn has_parameters(&self) -> bool {
        self.class_parameters.is_some() || self.role_variables.is_some() || self.data.is_given()
    }

    pub(crate) fn has_input(&self) -> bool {
        self.inventory.is_some() || self.has_parameters()
    }

    pub(crate) fn require(&self) -> Result<&Self> {
        if self.has_input() { Ok(self) } else { Err(Error::Missing("inventory")) }
    }

    pub(crate) fn overrides(&self) -> Overrides {
        let nets = |cidrs: &[Cidr]| cidrs.iter().map(|cidr| cidr.masked().net()).collect();
        Overrides {
            version: self.release,
            cluster: ClusterFacts {
                pod_cidrs: nets(&self.pod_cidrs),
                service_cidrs: nets(&self.service_cidrs),
                node_cidrs: nets(&self.node_cidrs),
            },
            ignore: self.ignore.clone(),
            name: self.name.clone(),
            allow: self.allow.clone(),
        }
    }

    pub(crate) fn read(&self) -> Result<(Inputs, Reading)> {
        self.read_with(None, &[])
    }

    /// Whether the data files ask for the operator, if the inputs come from those.
    #[cfg(feature = "cluster")]
    pub(crate) fn uses_operator(&self) -> Result<Option<bool>> {
        Ok(self.data.one()?.and_then(Given::uses_operator))
    }

    /// Whether the class's parameters or the role's variables leave Calico itself to another installer.
    #[cfg(feature = "cluster")]
    pub(crate) fn applies_only(&self) -> Result<bool> {
        let is_set = |door, data: &Option<Data>| matches!(data, Some(Data(Ok(data))) if parameters::applies_only(door, data).unwrap_or_default());
        Ok(is_set(Door::Puppet, &self.class_parameters)
            || is_set(Door::Ansible, &self.role_variables)
            || self.data.one()?.is_some_and(Given::applies_only))
    }

    /// The same inputs and overrides, read from the checkout in `folder`.
    pub(crate) fn in_folder(&self, folder: &Path) -> Result<Self> {
        let inventory = match &self.inventory {
            Some(Input::Paths(paths)) => Some(Input::Paths(in_checkout(folder, paths)?)),
            Some(Input::Data(_)) => return Err(Error::Usage("`base` needs inputs that are files".to_owned())),
            None => None,
        };
        Ok(Self {
            inventory,
            class_parameters: self.class_parameters.clone(),
            role_variables: self.role_variables.clone(),
            data: self.data.in_folder(folder)?,
            exclude: self.exclude.clone(),
            pod_cidrs: self.pod_cidrs.clone(),
            service_cidrs: self.service_cidrs.clone(),
            node_cidrs: self.node_cidrs.clone(),
            ignore: self.ignore.clone(),
            release: self.release,
            purpose: self.purpose,
            ..Self::default()
        })
    }

    /// Collects the inputs, followed by `more` from the field of that name, for a cluster that has `live_pools`.
    pub(crate) fn read_with(&self, more: Option<(&str, &Input)>, live_pools: &[Cidr]) -> Result<(Inputs, Reading)> {
        self.read_after(self.data.one()?, more, live_pools)
    }

    /// The same, with what one node or host gets from its `data` first.
    pub(crate) fn read_after(
        &self,
        data: Option<&Given>,
        more: Option<(&str, &Input)>,
        live_pools: &[Cidr],
    ) -> Result<(Inputs, Reading)> {
        let given = || self.inventory.iter().map(|input| ("inventory", input)).chain(more);
        let paths: Vec<PathBuf> = given().flat_map(|(_, input)| input.paths()).cloned().collect();
        let inputs = Inputs::read_for(self.purpose);
        let may_skim = self.purpose != load::Purpose::Write && !self.needs_every_kind;
        let mut inputs = load::paths_into(if may_skim { inputs.skimming() } else { inputs }, &paths, &self.exclude)?;

        // A span names its file by a number, so the files of `data` and those of `places` cannot be mixed.
        let no_places = Places::default();
        let placer = if data.is_some() { &no_places } else { &self.places }.read();
        let data_files = placer.sources();
        inputs.start_with(match data {
            Some(data) => inputs_of(data, self.release, live_pools),
            None => Inputs::over(data_files.clone()),
        });

        let mut last = Vec::new();
        for (door, data) in [(Door::Puppet, &self.class_parameters), (Door::Ansible, &self.role_variables)] {
            let Some(Data(data)) = data else { continue };
            let data = data.as_ref().map_err(|refusal| Diagnostic::clone(refusal))?;
            let inventories =
                parameters::inventories(door, &placer.parameters(data), live_pools).map_err(Error::Invalid)?;
            inputs.add_data(inventories.first);
            last.push(inventories.last);
        }
        for (field, input) in given() {
            if let Input::Data(Data(data)) = input {
                let placed = |data| if field == "inventory" { placer.inventory(&data) } else { data };
                Data(data.clone().map(placed)).add_to(&mut inputs, field, &data_files);
            }
        }
        last.into_iter().for_each(|inventory| inputs.add_data(inventory));

        let reading = Reading { log: inputs.passed_over(), has_folder: paths.iter().any(|path| path.is_dir()) };
        Ok((inputs, reading))
    }
}
