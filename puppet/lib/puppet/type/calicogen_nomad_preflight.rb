# frozen_string_literal: true

require_relative '../../puppet_x/calicogen/type'

Puppet::Type.newtype(:calicogen_nomad_preflight) do
  @doc = <<-DOC
    @summary Fails if the node cannot take a Nomad spec now, and changes nothing.

    While a network has containers here, its name, id and attachment and the node's slot must stay. Put this before
    the resources that write the node's files.

    @example
      calicogen_nomad_preflight { 'nomad01':
        spec => file('profile/nomad.yml'),
      }
  DOC

  include PuppetX::Calicogen::Type

  newproperty(:ensure, parent: PuppetX::Calicogen::Convergence) do
    desc 'The check passes or fails; it never reports a change.'
    newvalues(:present)
    defaultto :present
  end

  newparam(:host, namevar: true) do
    desc "The node's name in the spec."
  end

  newparam(:spec) do
    desc 'The spec, as a hash or as YAML text.'
  end

  newparam(:binary, parent: Puppet::Parameter::Path) do
    desc "A calicogen binary to run, in place of the module's own."
  end

  validate do
    raise ArgumentError, 'spec is required' unless self[:spec]
  end

  autorequire(:file) { [self[:binary]].grep(String) }
end
