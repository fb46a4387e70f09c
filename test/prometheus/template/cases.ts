/** Templates that load. The sample is `m{instance="db-1.example.org:9100", n="42", text="é <a b>&'\""} 1234567.891`. */
export const VALID = String.raw`
{{ $value }} {{ .Value }} {{ $labels }} {{ $labels.none }}|{{ .Labels.n }} {{ $.Labels.n }} {{ $labels.__name__ }}
{{ $externalLabels.region }} {{ .ExternalLabels }} {{ $externalURL }} {{ .ExternalURL }} {{ . }}
a  {{- " b " -}}  c {{/* x */}} {{- /* y */ -}} d {{-3}} {{ 1e3 }} {{ 0x1F }} {{ 017 }} {{ 1_000 }} {{ 'a' }} {{ .5 }} {{ true }}
{{ "a\tb\x41\u00e9\303\251\"" }} {{ "}}" }} {{ "{{" }}
{{ if eq $labels.n "1" "42" }}a{{ else if $value }}b{{ else }}c{{ end }}{{ if $labels.none }}d{{ else if 0.0 }}e{{ else }}f{{ end }}
{{ with $labels.n }}{{ . }}{{ end }}{{ with $x := $labels.none }}a{{ else }}[{{ $x }}]{{ end }}
{{ range $k, $v := $labels }}{{ if eq $k "n" }}{{ continue }}{{ end }}{{ $k }}={{ $v }},{{ end }}
{{ range $labels }}{{ . }}{{ break }}{{ end }}{{ range query "none" }}a{{ else }}b{{ end }}
{{ $a := 1 }}{{ if true }}{{ $a = 2 }}{{ $a := 3 }}{{ $a }}{{ end }}{{ $a }}
{{ define "t" }}<{{ .arg0 }} {{ .arg1 }} {{ .arg2 }}>{{ end }}{{ template "t" (args 1 "b") }}{{ block "u" $labels }}{{ .n }}{{ end }}
{{ and 1 0 (first (query "none")) }} {{ or "" "x" (first (query "none")) }} {{ not $labels }} {{ 0 | or "" }} {{ "z" | and 1 }}
{{ len $labels }} {{ len $labels.text }} {{ index $labels "n" }} {{ index $labels "none" }} {{ index "abc" 1 }} {{ slice $labels.instance 3 8 }}
{{ lt 1 2 }} {{ le 2.0 $value }} {{ gt "b" "a" }} {{ ge 1 1 }} {{ ne "a" "b" }} {{ eq true true }}
{{ print 1 2 "a" 3 "b" "c" 4.5 true }} {{ println 1 "a" }} {{ print nil }}
{{ $labels.text | html }} {{ $labels.text | js }} {{ $labels.text | urlquery }} {{ urlquery 1 2 "~-_.*" }} {{ $labels.text | safeHtml }}
{{ printf "%d %s %q %5s|%-5s|%05d %x %X %o %b %c %t %v %%" 1 "a" "é\n" "b" "c" -42 255 "hi" 8 5 65 true 1.0 }}
{{ printf "%d" $value }} {{ printf "%.2f" $labels.n }} {{ printf "%s" $value }} {{ printf "%.1f" 3 }} {{ printf "%s %s" "a" }} {{ printf "a" 1 "b" }}
{{ printf "%" }} {{ printf "%z" 1 }} {{ printf "%[2]s %[1]s" "a" "b" }} {{ printf "%*d|%.*f" 4 1 1 2.25 }} {{ printf "%.2s %T %T %T" "éab" 1 $value $labels }}
{{ printf "%s %q %d" $labels $externalLabels $externalLabels }} {{ printf "%.f%" $value }} {{ $value | printf "%.2f% used" }} {{ printf "%#x %+d %#v" 255 1 "a" }}
{{ $labels.instance | stripPort }} {{ $labels.instance | stripDomain }} {{ stripPort "[::1]:80" }} {{ stripPort "::1" }} {{ stripDomain "10.0.0.1:1" }} {{ stripDomain "a.b" }}
{{ title "aa bB-cc_dd é.e 1a don't a:b a..b x/y (z) 1.e" }} {{ toUpper "éß" }} {{ toLower "ÀΣ İ" }}
{{ reReplaceAll "(.*)\\.example.*" "$1|${"$"}{1}x|$1x|$$" $labels.instance }} {{ reReplaceAll "x*" "-" "abc" }} {{ match "^db" $labels.instance }} {{ match "(?i)ORG" $labels.instance }}
{{ graphLink "up{a=\"b c\"}" }} {{ tableLink "up" }} {{ parseDuration "1h30m" }} {{ $labels.n | humanize }} {{ humanize 1500 }} {{ humanizeDuration "61" }}
{{ with query "m" }}{{ . | first | value }} {{ . | first | label "n" }} {{ (first .).Labels.n }} {{ (index . 0).Value }} {{ first . | strvalue }}{{ len . }}{{ end }}
{{ range $i, $s := query "other" | sortByLabel "k" }}{{ $i }}{{ $s.Labels.k }}{{ .Value }} {{ end }}{{ query "2 * 3" | first | value }} {{ query "m" | first }}
{{ printf "other{k='%s'}" "a" | query | first | value | humanize }}
{{ toTime $value }} {{ (toTime $value).Format "Mon Monday Jan January 2006-01-02 06 1 2 _2 002 15:04:05.000 3 4 5 03PM pm .999999 MST Z07:00 -0700" }}
{{ (toTime 0).Add 3600000000000 }} {{ ($value | toTime).Unix }} {{ (toTime 1e9).UTC.Year }} {{ (toTime 1e9).Weekday }} {{ (toTime 1e9).Sub (toTime 1.5).UTC }}
{{ query "none" | first }}
{{ query "none" | first | value }}
{{ .Nothing }}
{{ .Labels.n.more }}
{{ $value.more }}
{{ if gt $value 1 }}a{{ end }}
{{ eq $labels.n 42 }}
{{ humanize $labels.text }}
{{ $labels.none | humanize }}
{{ humanize true }}
{{ toUpper $value }}
{{ $value | toUpper }}
{{ toUpper 1 }}
{{ toUpper }}
{{ humanize 1 2 }}
{{ $labels.n 1 }}
{{ $value 1 }}
{{ $value | $labels.n }}
{{ len 1 }}
{{ index $labels 1 }}
{{ slice "abc" 2 9 }}
{{ range $labels.n }}{{ end }}
{{ template "none" . }}
é {{ toTime "NaN" }}
{{ label "n" $labels }}
{{ $labels.n | printf "%s" | value }}
{{ nil }}
`
  .trim()
  .split("\n");

export const INVALID = String.raw`
{{ mul $value 100 }}
{{ $label.instance }}
{{ $value
{{ }}
{{ if $value }}a
{{ end }}
{{ else }}
{{ if 1 }}{{ else }}{{ else }}{{ end }}
{{ $labels.a-b }}
{{ $labels["a"] }}
{{ $value * 100 }}
{{ $value | 1 }}
{{ ($value }}
{{ $value) }}
{{ "a\.b" }}
{{ 'ab' }}
{{ 1x }}
{{ "a".b }}
{{ break }}
{{ with $x := 1 }}{{ end }}{{ $x }}
{{ define "t" }}{{ $labels }}{{ end }}
{{ if 1 }}{{ define "t" }}{{ end }}{{ end }}
{{/* a */ }}
{{ /* a */}}
{{ printf"a" }}
{{ template t }}
{{ constructor }}
`
  .trim()
  .split("\n");
