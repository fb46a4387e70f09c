/** Corners of the language, valid or not, in which a grammar made for editors could part from Prometheus's own. */
export const SPELLINGS = String.raw`
1. ; 1.e2 ; 1.e-2 ; .5 ; 1e ; 0x1F ; 0X1f ; 010 ; 08 ; 010.5 ; 1_000 ; 1_0.0_1 ; 0x_1 ; 0x1_f ; 1__0 ; 1e999 ; iNF ; -nan ; +1
5m ; 1h30m ; 30m1h ; 1.5h ; 1ms ; 1500ms ; -5m ; 5M ; 300y ; a > 1m ; 1 - -1 ; 1 -1 ; - - 1 ; -2 ^ 2 ; (-2) ^ 2 ; 2 ^ 3 ^ 2 ; 2 ^ -1 * 4
-a ^ 2 ; -a % 3 ; +a ; -(a) ; a + b offset 1m * 2 ; a * b offset 1m ^ 2 ; -a offset 1m ; a - b @ 60 - 1 ; 1 + 2 atan2 3 ; a or b and sum
a offset 0s ; a offset 0 ; a offset 60 ; a offset -1m ; a offset +1m ; a offset - 1m ; a offset --1m ; a offset (1m) ; a offset 1m offset 1m
a offset 1m + 1 ; a offset 1m * 2 ; a offset 0s offset 1m ; a offset Inf ; (a) offset 1m ; sum(a) offset 1m ; a OFFSET 1m
a @ 1m ; a @ -5 ; a @ +60 ; a @ Inf ; a @ NaN ; a @ 1 @ 2 ; a @ START() ; a @ start ; a @ 60.0005 ; a @ 1e19 ; timestamp(a @ 200 offset 1m)
rate(a[60]) ; rate(a[90.5]) ; rate(a[0s]) ; rate(a[-1m]) ; rate(a[+2m]) ; rate(a[(2m)]) ; rate(a[1m*2]) ; rate(a[1m+1m]) ; rate(a [ 2m ]) ; rate(a[0x80])
rate((a)[2m]) ; rate((a[2m])) ; rate(a offset 1m [2m]) ; rate(a offset 1m [2m:]) ; rate(a[2m:0s]) ; rate(a[2m : 30s]) ; rate(a[120:30]) ; rate(a[2m][2m:])
rate(a[2m],) ; rate (a[2m]) ; RATE(a[2m]) ; rate(-a[2m]) ; rate(a + b[2m:]) ; rate(a[2m] anchored) ; max_over_time(1[2m:]) ; max_over_time(rate(a[2m])[2m:] offset 1m)
offset ; offset offset 1m ; a + offset ; sum ; sum{} ; sum + rate ; sum(sum) ; start ; fill ; a:b ; by ; without ; and ; a and and ; on ; bool ; atan2 ; inf{}
SUM BY (l) (n) ; sum(n) Without (l) ; sum by (l,) (n) ; sum by (,) (n) ; sum by () (n) ; sum by (l) (n) by (l) ; sum() ; sum(a, b) ; topk(a) ; topk(1, 1)
sum by (on, bool, offset, sum) (n) ; sum by (without) (n) ; sum by (inf) (n) ; sum by (a:b) (n) ; sum by ("l") (n) ; sum by ("") (n) ; count_values("a.b", a) ; count_values(("v"), a)
a AND b ; a == BOOL b ; 1 > 2 ; 1 > bool 2 ; a + bool b ; 1 and a ; a + on() 1 ; a + on(l) 1 ; a + on() group_left 1 ; a and on() group_left b ; a + group_left b
a * on(l) group_left(l) b ; a * ignoring(l) group_left(l) b ; a * on() group_left (b) ; a * on() group_left() (b) ; a + fill(0) b ; a </ 1 ; a = b ; a =~ b ; a<-1
{} ; {l=""} ; {l=~".*"} ; {l!=""} ; {"a"} ; {"a", "b"} ; a{"b"} ; {"l"=~".+"} ; a{__name__="a"} ; {__name__="a",} ; a{,} ; a{l} ; a{l="1" m="2"} ; a{on="", offset=""} ; a{l="", a:b=""} ; {""="x"}
n{l=~"x.y"} ; n{l=~"(?s)x.y"} ; n{l="x\ny"} ; n{l='x\x0ay'} ; n{l="\170\u000a\U00000079"} ; n{l=~"x\sy"} ; n{l=~"x\\sy"} ; n{l="\'"} ; n{l='\''} ; n{l="\400"} ; n{l="\ud800"}
n{l=~"("} ; n{l=~"a)|(b"} ; n{l=~"(?=x)"} ; n{l=~"x{2,1}"} ; n{l=~"x**"} ; n{l=~"[[:alpha:]]\\n\\pL"} ; n{l=~"^x\\ny$"} ; n{l=~"(x)\\1"} ; n{l!~"x{"} ; n{constructor=""} ; n{__proto__!=""}
label_replace(n, "m", "$1", "l", "(.*)") ; label_replace(a, "a.b", "c", "", "") ; label_replace(a, "", "c", "", "") ; label_replace(a, "m", "$$ $ $0x", "", "") ; label_replace(a, "m", "", "", "(")
label_replace(a, "__proto__", "é\t", "toString", "") ; label_join(a, "m", ",") ; label_join(a, "m") ; label_join(a, "m", ",", "a.b") ; absent(no{l="1", l="1", m="2", o=~"3"}) ; absent((no{l="1"}))
time() ; time(a) ; pi() ; hour() ; hour(a, a) ; round(a, 5) ; nope(a) ; holt_winters(a[5m], 0.5, 0.5) ; histogram_count(a) ; limitk(1, a) ; mad_over_time(a[5m]) ; a[5m] ; "a" ; -"a" ; () ; a b
`
  .trim()
  .split(/\n| ; /)
  .concat("a # why\n + b", "a\r\n+\tb", "a\u00a0+ b", "n{l=`x\ny`}", "n{l=~`x\\sy`}", 'n{l="x\ny"}', 'a{l="#"}');
