AllCops:
  # Puppet Server 7 runs JRuby 9.3, which is Ruby 2.6.
  TargetRubyVersion: 2.6
  NewCops: enable
  SuggestExtensions: false
  Exclude:
    - dist/**/*
    - target/**/*
    - puppet/lib/puppet_x/calicogen/gem/**/*

# This one takes it from the gemspec that it loads.
Gemspec/RequiredRubyVersion:
  Exclude:
    - bindings/calicogen.gemspec

# Puppet's types and functions, and the specs, are written as one block each.
Metrics/BlockLength:
  Exclude:
    - "**/spec/**/*"
    - puppet/lib/puppet/**/*

Metrics/MethodLength:
  Max: 15

Metrics/AbcSize:
  Max: 25
