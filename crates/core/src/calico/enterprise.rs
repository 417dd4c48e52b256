//! The fields that Calico Enterprise adds to the kinds of open-source Calico, as of its CRDs in operator 1.44.

use super::kind::Kind;

/// What to tell a user who has written one.
pub(crate) const HELP: &str = "remove it; calicogen checks open-source Calico, which does not have it";

const OF_FELIX: &str = "\
    awsRequestTimeout awsSecondaryIPRoutingRulePriority awsSecondaryIPSupport bpfDNSPolicyMode captureDir \
    captureMaxFiles captureMaxSizeBytes captureRotationSeconds deletedMetricsRetentionSecs dnsCacheEpoch \
    dnsCacheFile dnsCacheSaveInterval dnsExtraTTL dnsLogsFileAggregationKind dnsLogsFileDirectory dnsLogsFileEnabled \
    dnsLogsFileIncludeLabels dnsLogsFileMaxFileSizeMB dnsLogsFileMaxFiles dnsLogsFilePerNodeLimit \
    dnsLogsFlushInterval dnsLogsLatency dnsPacketsNfqueueID dnsPacketsNfqueueMaxHoldDuration dnsPacketsNfqueueSize \
    dnsPolicyMode dnsPolicyNfqueueID dnsPolicyNfqueueSize dnsTrustedServers dropActionOverride \
    egressGatewayPollFailureCount egressGatewayPollInterval egressIPHostIfacePattern egressIPRoutingRulePriority \
    egressIPSupport egressIPVXLANPort egressIPVXLANVNI externalNetworkRoutingRulePriority externalNetworkSupport \
    flowLogsAggregationThresholdBytes flowLogsCollectProcessInfo flowLogsCollectProcessPath flowLogsCollectTcpStats \
    flowLogsDestDomainsByClient flowLogsDynamicAggregationEnabled flowLogsEnableHostEndpoint \
    flowLogsEnableNetworkSets flowLogsFileAggregationKindForAllowed flowLogsFileAggregationKindForDenied \
    flowLogsFileDirectory flowLogsFileDomainsLimit flowLogsFileEnabled flowLogsFileEnabledForAllowed \
    flowLogsFileEnabledForDenied flowLogsFileIncludeLabels flowLogsFileIncludePolicies flowLogsFileIncludeService \
    flowLogsFileMaxFileSizeMB flowLogsFileMaxFiles flowLogsFileNatOutgoingPortLimit \
    flowLogsFilePerFlowProcessArgsLimit flowLogsFilePerFlowProcessLimit flowLogsMaxOriginalIPsIncluded \
    flowLogsPolicyScope flowLogsPositionFilePath ipsecAllowUnsecuredTraffic ipsecESPAlgorithm ipsecIKEAlgorithm \
    ipsecLogLevel ipsecMode ipsecPolicyRefreshInterval kubeMasqueradeBit l7LogsFileAggregationDestinationInfo \
    l7LogsFileAggregationHTTPHeaderInfo l7LogsFileAggregationHTTPMethod l7LogsFileAggregationNumURLPath \
    l7LogsFileAggregationResponseCode l7LogsFileAggregationServiceInfo l7LogsFileAggregationSourceInfo \
    l7LogsFileAggregationTLSSNI l7LogsFileAggregationTrimURL l7LogsFileAggregationURLCharLimit l7LogsFileDirectory \
    l7LogsFileEnabled l7LogsFileMaxFileSizeMB l7LogsFileMaxFiles l7LogsFilePerNodeLimit l7LogsFlushInterval \
    l7ObservabilityEnabled logDropActionOverride nfNetlinkBufSize nftablesDNSPolicyMode \
    policyActivityLogsFileDirectory policyActivityLogsFileEnabled policyActivityLogsFileMaxFileSizeMB \
    policyActivityLogsFileMaxFiles policyActivityLogsFlushInterval prometheusReporterCAFile \
    prometheusReporterCertFile prometheusReporterEnabled prometheusReporterKeyFile prometheusReporterPort \
    statsDumpFilePath syslogReporterAddress syslogReporterEnabled syslogReporterNetwork tproxyMode tproxyPort \
    tproxyUpstreamConnMark wafEventLogsFileDirectory wafEventLogsFileEnabled wafEventLogsFileMaxFileSizeMB \
    wafEventLogsFileMaxFiles wafEventLogsFlushInterval windowsDnsCacheFile windowsDnsExtraTTL \
    windowsFlowLogsFileDirectory windowsFlowLogsPositionFilePath windowsNetworkName windowsStatsDumpFilePath";

/// The names of the fields that only Calico Enterprise has in a kind, at any depth.
pub(crate) fn fields(kind: Kind) -> impl Iterator<Item = &'static str> {
    let names = match kind {
        Kind::FelixConfiguration => OF_FELIX,
        Kind::BGPConfiguration => "extensions",
        Kind::BGPPeer => "birdGatewayMode extensions externalNetwork failureDetectionMode network restartMode",
        Kind::IPPool => "awsSubnetID",
        Kind::NetworkSet | Kind::GlobalNetworkSet => "allowedEgressDomains",
        Kind::KubeControllersConfiguration => "applicationLayer federatedServices rbacSync",
        _ if kind.is_policy() => "domains headers",
        _ => "",
    };
    names.split_whitespace()
}
