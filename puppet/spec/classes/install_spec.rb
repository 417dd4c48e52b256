# frozen_string_literal: true

require_relative '../spec_helper'

describe 'calicogen::install' do
  def written(path)
    YAML.load_stream(catalogue.resource('File', path)[:content])
  end

  JSON.parse(File.read(File.join(__dir__, '../../../tests/cases/kubeinstall.json'))).each do |recorded|
    context "as kubeinstall's #{recorded['name']}" do
      let(:params) { recorded['params'] }
      let(:effective) { recorded['effective_params'] }

      if recorded['name'].include?('invalid')
        it { is_expected.to compile.and_raise_error(/(?=.*installation\.name)(?=.*api_server\.name)(?=.*cidr)/m) }
        next
      end

      it 'has the same defaults' do
        expect(subject).to compile.with_all_deps
        expect(subject).to contain_class('calicogen::install').with(effective.except('operator_version'))
        expect(subject).to contain_calicogen_inventory('calico').with(
          install: effective['operator'] ? 'operator' : 'manifest',
          kubeconfig: effective['kubeconfig'], wait_for_node: 'cp1.example.com'
        )
      end

      it 'has the same files, with the same modes' do
        modes = { '/etc/kubernetes/calico-custom-resources.yaml' => '0600', '/etc/calico' => '0700',
                  '/etc/calico/calicoctl.cfg' => '0600', '/usr/local/bin/calicoctl' => '0755' }
        files = recorded['resources'].select { |resource| resource['type'] == 'File' }.map { |file| file['title'] }
        modes.each do |path, mode|
          expect(catalogue.resource('File', path)&.[](:mode)).to eq(files.include?(path) ? mode : nil)
        end
      end

      if recorded['documents'].any?
        it 'writes the same manifests, with the name label and the MTU' do
          expected = JSON.parse(recorded['documents'].to_json)
          expected.each { |manifest| manifest['metadata']['labels'] = { 'name' => 'default' } }
          expected.first['spec']['calicoNetwork']['mtu'] = params['mtu'] if params['mtu']
          expect(written('/etc/kubernetes/calico-custom-resources.yaml')).to eq expected
        end
      end

      if recorded['calicoctl_config']
        it 'gives calicoctl the version and the kubeconfig' do
          config = recorded['calicoctl_config']
          config = config.merge('spec' => config['spec'].merge(effective.slice('kubeconfig')))
          expect(written('/etc/calico/calicoctl.cfg')).to eq [config]
          expect(subject).to contain_calicogen_calicoctl('/usr/local/bin/calicoctl').with_version(effective['version'])
        end
      end
    end
  end

  [true, false].product([{ block_size: 999 }, { mtu: -5 }, { cidr: '10.0.0.1' }]).each do |operator, setting|
    context "with operator => #{operator} and #{setting}" do
      let(:params) { setting.merge(operator: operator) }

      it { is_expected.to compile.and_raise_error(/installation\.calico_network\S*\.#{setting.keys.first}/) }
    end
  end

  context 'with an inventory' do
    let(:params) do
      { operator: true, mtu: 1440, version: 'v3.31.7',
        inventory: { 'installation' => { 'calico_network' => { 'bgp' => 'Disabled' } }, 'goldmane' => true } }
    end

    it 'merges it over the parameters' do
      installation, *others = written('/etc/kubernetes/calico-custom-resources.yaml')
      expect(installation['spec']['calicoNetwork']).to include('bgp' => 'Disabled', 'mtu' => 1440)
      expect(others.map { |manifest| manifest['kind'] }).to eq %w[APIServer Goldmane]
    end
  end

  context 'with a Sensitive inventory' do
    let(:params) { { operator: true, inventory: sensitive([{ 'api_server' => { 'labels' => { 'a' => 'hush' } } }]) } }

    it 'keeps the file Sensitive' do
      file = catalogue.resource('File', '/etc/kubernetes/calico-custom-resources.yaml')
      expect(file.sensitive_parameters).to eq [:content]
    end
  end

  context 'with text that YAML would misread' do
    let(:params) { { kubeconfig: "/srv/bob's: #1/admin.conf", context: 'no' } }

    it 'keeps it as text' do
      expect(written('/etc/calico/calicoctl.cfg').first['spec'])
        .to include('kubeconfig' => "/srv/bob's: #1/admin.conf", 'k8sCurrentContext' => 'no')
    end
  end

  context 'on a machine that is not a node' do
    let(:params) { { node_name: false } }

    it { is_expected.to contain_calicogen_inventory('calico').without_wait_for_node }
  end
end
