# @summary An absolute path.
type Calicogen::Path = Pattern[/\A\/[^\n\0]*\z/]
