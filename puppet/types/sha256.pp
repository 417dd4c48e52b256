# @summary A sha256 digest in hexadecimal.
type Calicogen::Sha256 = Pattern[/\A\h{64}\z/]
