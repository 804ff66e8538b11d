//! References, each with students' programs and their verdicts.
//!
//! Runs are parted by ` | `. A run has `<<typed>>` for input, `{…}` around what the program worked
//! out, and `⎚` where the screen is cleared. In a batch the input comes first, as `input ⇒ output`.
//! A reference that starts with `unread: ` has no source.
//!
//! A row is a student's runs, then ` = ` and a letter for each: `.` the same, `w` wording, `F` fails,
//! `?` passes and `!` fails provisionally. A number after these counts the wording differences.

pub const TABLE: &[(&str, &[&str])] = &[
    // Prompts banners and echoes are wording.
    (
        "3 4 ⇒ Product: {12} | 5 1 ⇒ Product: {5} | 2 9 ⇒ Product: {18}",
        &[
            "Give 2 factors: {12} | Give 2 factors: {5} | Give 2 factors: {18} = www",
            "{3} x {4} = {12} | {5} x {1} = {5} | {2} x {9} = {18} = www",
            "{12} is {3} times {4} | {5} is {5} times {1} | {18} is {2} times {9} = www",
            "No. {1}? No. {2}? 곱은 {12}입니다 | No. {1}? No. {2}? 곱은 {5}입니다 | No. {1}? No. {2}? 곱은 {18}입니다 = www",
            "{12}/100 | {5}/100 | {18}/100 = www",
            "a={3} b={4}\nGot {7} | a={5} b={1}\nGot {6} | a={2} b={9}\nGot {11} = FFF",
            "Read {3} {4}\nIs {12} | Read {5} {1} | Read {2} {9}\nIs {18} = wFw",
            "Product: {12} {0} | Product: {5} {0} | Product: {18} {0} = FFF",
            "sum {7}\nProduct: {12} | sum {6}\nProduct: {5} | sum {11}\nProduct: {18} = www",
            "{7}\nProduct: {12} | {6}\nProduct: {5} | {11}\nProduct: {18} = ???",
            "tmp {12}\nProduct: {7} | tmp {5}\nProduct: {6} | tmp {18}\nProduct: {11} = FFF",
        ],
    ),
    // The reference's own echo may be left out but not garbled.
    (
        "n? <<7>>{7} is odd | n? <<8>>{8} is even | n? <<3>>{3} is odd",
        &[
            "<<7>>Odd | <<8>>Even | <<3>>Odd = www",
            "<<7>>Not even | <<8>>An even number | <<3>>Not even = www",
            "<<7>>{1} is odd | <<8>>{0} is even | <<3>>{1} is odd = FFF",
            "<<7>>Even | <<8>>Odd | <<3>>Even = FFF",
            "Odd or even? <<7>> | Odd or even? <<8>>even | Odd or even? <<3>>odd = Fww",
            "<<7>>impar | <<8>>par | <<3>>impar = ???",
        ],
    ),
    // Messages are told apart in any language.
    (
        "1 ⇒ Der Wert ist klein | 50 ⇒ Der Wert ist mittel | 99 ⇒ Der Wert ist riesig | 2 ⇒ Der Wert ist klein",
        &[
            "klein! | mittel! | riesig! | klein! = wwww",
            "Wert: klien | Wert: mittel | Wert: mittel | Wert: klien = wwFw",
            "klein | mittel | enorm | klein = ww?w",
            "klein | mittel | riesig | winzig = wwwF",
            "klein | mittel\nriesig | riesig |  = wFwF",
        ],
    ),
    // Yes and no go by their sign.
    (
        "aba ⇒ yes | ab ⇒ no | cc ⇒ yes",
        &[
            "A palindrome | Not a palindrome | A palindrome = www",
            "{True} | {False} | {False} = wwF",
            "Not a palindrome | A palindrome | Not a palindrome = !!!",
            "yes | no\nyes | yes = .F.",
        ],
    ),
    (
        "4 ⇒ Twice: {8}\nPrime: no | 6 ⇒ Twice: {12}\nPrime: no",
        &["{8}\nPrime: yes | {12}\nPrime: yes = FF"],
    ),
    // Each message comes as often and where it should.
    (
        "? <<0>>Too low. Try again.\n? <<0>>Too low. Try again.\n? <<5>>Got it | ? <<9>>Too high. Try again.\n? <<5>>Got it",
        &[
            "> <<0>>Low!\n> <<0>>Low!\n> <<5>>Done | > <<9>>High!\n> <<5>>Done = ww",
            "> <<0>>Low!\n> <<0>>> <<5>>Done | > <<9>>High!\n> <<5>>Done = Fw",
            "> <<0>>Too low, guess again: <<0>>Too low, guess again: <<5>>Done | > <<9>>Too high, guess again: <<5>>Done = ww",
        ],
    ),
    (
        "-1 ⇒ Invalid size | 4 ⇒ Area {16} | 0 ⇒ Invalid size",
        &["Error! | {16} | Error! = www", "{1} | {16} | Error! = Fww"],
    ),
    // A refusal may be reworded but not dropped.
    (
        "9 9 ⇒ Invalid row\nInvalid column | 1 1 ⇒ {2}",
        &[
            "That was wrong\nError, out of range | {2} = w.",
            "Error\nError | {2} = w.",
        ],
    ),
    (
        "1 0 ⇒ Cannot divide by zero | 4 2 ⇒ {2} | x ⇒ Not found",
        &[
            "Error: division by zero | {2} | Missing! = w.?",
            "Division by zero | {2} | Found = w.F",
        ],
    ),
    // Labels may change but not trade places.
    (
        "abe ⇒ There are {2} vowels and {1} consonants | xyz ⇒ There are {0} vowels and {3} consonants | at ⇒ There are {1} vowels and {1} consonants",
        &[
            "Vowels: {2}\nOthers: {1} | Vowels: {0}\nOthers: {3} | Vowels: {1}\nOthers: {1} = www",
            "Consonants: {1}\nVowels: {2} | Consonants: {3}\nVowels: {0} | Consonants: {1}\nVowels: {1} = www",
            "Consonants: {2}\nVowels: {1} | Consonants: {0}\nVowels: {3} | Consonants: {1}\nVowels: {1} = FFw",
        ],
    ),
    (
        "5 9 ⇒ Profit: {4} | 9 2 ⇒ Loss: {7}",
        &[
            "Gain {4} | Deficit {7} = ww",
            "Profit {4} | Profit {7} = wF",
            "{4} | {7} = ??",
        ],
    ),
    // Numbers are read as they are written.
    (
        "3 ⇒ From (0,{6}) on | 4 ⇒ From (0,{8}) on",
        &["From ({0.0},{6}) on | From ({0.0},{9}) on = wF"],
    ),
    (
        "3 ⇒ From ({0},{6}) on | 4 ⇒ From ({0},{8}) on",
        &["From (0,{6}) on | From (0,{9}) on = .F"],
    ),
    (
        "1 ⇒ Pay {1234.50} | 2 ⇒ Pay {0.25}",
        &[
            "Pay {1,234.50} | Pay {.25} = ww",
            "Zahle {1.234,50} | Zahle {0,25} = ww",
            "Pay {1.2345e+03} | Pay {25} = wF",
            "Pay {1234.5} | Pay {0.2} = w?",
        ],
    ),
    (
        "1 ⇒ ({1.5},{2.5}) {0.5} | 2 ⇒ ({1.0},{2.0}) {3.5}",
        &["({1.5},{2.5}) {-0.5} | ({1.0},{2.0}) {3.5} = F."],
    ),
    ("1 ⇒ {10,200} | 2 ⇒ {1,2}", &["{10200} | {12} = FF"]),
    (
        "1 ⇒ {07}:{05} | 2 ⇒ {11}:{30}",
        &["{7}:{05} | {11}:{30} = w.", "{7}:{5} | {11}:{30} = F."],
    ),
    ("5 ⇒ {0101} | 9 ⇒ {1001}", &["{101} | {1001} = F."]),
    // Worked out words and symbols must be exact.
    (
        "ab ⇒ Coded: {BA} | cd e ⇒ Coded: {E DC}",
        &[
            "Result {BA} | Result {E DC} = ww",
            "Coded: {ba} | Coded: {E DC E} = FF",
        ],
    ),
    (
        "1 ⇒ Sign is {+} | 2 ⇒ Sign is {k} | 3 ⇒ Sign is {.}",
        &["sign: {+}. | sign: {k}. | sign: {,}. = wwF"],
    ),
    (
        "1 ⇒ {[1, 2]} | 2 ⇒ {[]}",
        &[
            "{(1, 2)} | {()} = FF",
            "{[[1], 2]} | {None} = FF",
            "{1 2} |  = ww",
        ],
    ),
    // Punctuation and spacing count in a text that is transformed.
    (
        "Hi, you! ⇒ {HI, YOU!} | so  far ⇒ {SO  FAR}",
        &[
            "Upper: {HI, YOU!}. | Upper: {SO  FAR}. = ww",
            "{HI YOU} | {SO FAR} = FF",
        ],
    ),
    (
        "Hi, you! ⇒ {Hi you} | ok ⇒ {ok}",
        &["{Hi you!} | {ok} = F."],
    ),
    (
        "to be ⇒ {to}_{be} | or not ⇒ {or}_{not}",
        &["{to be} | {or not} = !!"],
    ),
    (
        "to be ⇒ {to\nbe} | or not ⇒ {or\nnot}",
        &[
            "{to be} | {or not} = !!",
            "* {to}\n* {be} | * {or}\n* {not} = ww",
        ],
    ),
    (
        "1 ⇒ {5} | 2 ⇒ {[6]} | 3 ⇒ {True}",
        &["{5} | {[6]} | {[True]} = ..F"],
    ),
    (
        "1 ⇒ Due: -${5} | 2 ⇒ Due: ${7}",
        &["Due: ${-5} | Due: -${7} = wF"],
    ),
    // Drawings and grids keep their shape.
    (
        "1 ⇒ {#} | 2 ⇒ { #\n##} | 3 ⇒ {  #\n ##\n###}",
        &[
            "=====\n{#}\n===== | =====\n{ #\n##}\n===== | =====\n{  #\n ##\n###}\n===== = www",
            "Rows: {#} | Rows: { #\n##} | Rows: {  #\n ##\n###} = www",
            "{#} | {#\n##} | {#\n##\n###} = .FF",
            "{ #} | {  #\n ##} | {   #\n  ##\n ###} = !!!",
        ],
    ),
    (
        "2 ⇒ {1 2\n2 4} | 3 ⇒ {1 2 3\n2 4 6}",
        &["{1\t2\n2\t4} | {1 2\n3 2\n4 6} = wF"],
    ),
    (
        "1 ⇒ {X . .\n. O .} | 2 ⇒ {. . X\n. O .}",
        &["{X..\n.O.} | {. X .\n. O .} = wF"],
    ),
    // Games and menus may be laid out freely.
    (
        "Move: <<r>>Computer: paper\nYou lose\nScore {0}-{1} | Move: <<p>>Computer: rock\nYou win\nScore {1}-{0} | Move: <<r>>Computer: rock\nDraw\nScore {0}-{0}",
        &[
            "== RPS ==\n<<r>>I chose paper. Sorry, you lost!\nYou: {0}, me: {1} | == RPS ==\n<<p>>I chose rock. You won!\nYou: {1}, me: {0} | == RPS ==\n<<r>>I chose rock. It's a tie!\nYou: {0}, me: {0} = www",
            "<<r>>paper\nYou win\n{0}:{1} | <<p>>rock\nYou win\n{1}:{0} | <<r>>paper\nDraw\n{0}:{0} = FwF",
        ],
    ),
    (
        "2 4 7 ⇒ {4} is not prime\n{7} is prime | 1 5 ⇒ {5} is prime | 2 3 9 ⇒ {3} is prime\n{9} is not prime",
        &[
            "composite\nprime | prime | prime\ncomposite = www",
            "{4}: prime\n{7}: not prime | {5}: prime | {3}: prime\n{9}: prime = FwF",
        ],
    ),
    (
        "5 ⇒ {1}\n{2}\nFizz\n{4}\nBuzz | 3 ⇒ {1}\n{2}\nFizz",
        &[
            "{1}, {2}, fizz, {4}, buzz | {1}, {2}, fizz = ww",
            "{1}\n{2}\nBuzz\n{4}\nFizz | {1}\n{2}\nBuzz = FF",
        ],
    ),
    (
        "3 ⇒ {3} x {1} = {3}\n{3} x {2} = {6} | 4 ⇒ {4} x {1} = {4}\n{4} x {2} = {8}",
        &[
            "Table of {3}\n{3}*{1}={3}\n{3}*{2}={6} | Table of {4}\n{4}*{1}={4}\n{4}*{2}={8} = ww",
            "{3} x {0} = {0}\n{3} x {1} = {3} | {4} x {0} = {0}\n{4} x {1} = {4} = FF",
        ],
    ),
    (
        "-2 ⇒ {-2.00} is negative | 0 ⇒ input is zero | 0.001 ⇒ {0.00} is positive",
        &[
            "{-2.00} is negative | {0.00} is zero | {0.00} is positive = .w.",
            "Negative | Zero | Positive = www",
            "{-2.00} | {0.00} | {0.00} = FFF",
        ],
    ),
    // A menu is no message and an echoed operator no result.
    (
        "1. Add\n2. Quit\n> <<2>> | 1. Add\n2. Quit\n> <<1>>Added\n1. Add\n2. Quit\n> <<2>>",
        &[
            "[1] more [2] stop\n? <<2>> | [1] more [2] stop\n? <<1>>Item added!\n[1] more [2] stop\n? <<2>> = ww",
            "? <<2>> | ? <<1>>? <<2>> = w?",
        ],
    ),
    (
        "3 + 4 ⇒ {3 + 4} = {7} | 6 * 2 ⇒ {6 * 2} = {12}",
        &["Result: {7} | Result: {8} = wF"],
    ),
    (
        "90 ⇒ 합격입니다 | 10 ⇒ 불합격입니다",
        &["결과: 합격 | 결과: 불합격 = ww"],
    ),
    // Advice from the other side is asked about.
    (
        "9 ⇒ Too high | 1 ⇒ Too low",
        &[
            "Lower! | Higher! = ??",
            "Too big, go lower | Too small, go higher = ww",
            "Too small | Too large = FF",
        ],
    ),
    // Numbered prompts in a batch are wording.
    (
        "3 1 2 6 ⇒ {9} | 2 5 3 ⇒ {8} | 4 1 1 1 7 ⇒ {10}",
        &["a[{0}]=a[{1}]=a[{2}]={9} | a[{0}]=a[{1}]={8} | a[{0}]=a[{1}]=a[{2}]=a[{3}]={11} = wwF"],
    ),
    // Bars and patterns of digits are drawings.
    (
        "2 ⇒ Ann: {**} | 3 ⇒ Ann: {***}",
        &["ann - {**} | ann - {****} = wF", "Ann: | Ann: = FF"],
    ),
    (
        "3 ⇒ {  1\n 22\n333} | 1 ⇒ {1}",
        &["{1\n22\n333} | {1} = F.", "{1 22 333} | {1} = F."],
    ),
    // A hard coded answer fails where it is wrong.
    (
        "1 ⇒ Count: {0} | 2 ⇒ Count: {3} | 3 ⇒ Count: {0}",
        &[
            "Count: {0} | Count: {0} | Count: {0} = .F.",
            "n {0} | n {0} | n {0} = wFw",
        ],
    ),
    ("1 ⇒ yes | 2 ⇒ no", &["YES | YES = wF"]),
    ("1 ⇒ Hello there", &["hello, there! = w", " = F"]),
    // What the runs cannot tell is a question.
    ("1 ⇒ Age {7} | 2 ⇒ Age {12}", &["Age {07} | Age {12} = !."]),
    (
        "2 3 ⇒ Area: {6}\nPerimeter: {10} | 1 4 ⇒ Area: {4}\nPerimeter: {10}",
        &["Perimeter: {6}\nPerimeter is {10} | Perimeter: {4}\nPerimeter is {10} = !!"],
    ),
    (
        "3 ⇒ {  1\n 2 2\n3 3 3} | 1 ⇒ {1}",
        &["{    1\n  2   2\n3   3   3} | {1} = !."],
    ),
    (
        "4 0 ⇒ Next number\nNext number\n{16} | 3 2 0 ⇒ Next number\nNext number\nNext number\n{13}",
        &["{16} | {13} = ??"],
    ),
    (
        "6 ⇒ fizzy\nround | 3 ⇒ fizzy | 7 ⇒ {49}",
        &["round\nfizzy | fizzy | {49} = ?.."],
    ),
    ("2 ⇒ {4} | 3 ⇒ {9}", &["Error\n{4} | {9} = !."]),
    ("7 ⇒ {49}\nodd", &["{49} = ?"]),
    (
        "1 ⇒ Seat booked with success today | 3 ⇒ {4}",
        &["booked then | {4} = w."],
    ),
    ("aba ⇒ yes | ab ⇒ no", &["Palindrome | Ordinary = ?!"]),
    (
        "1 ⇒ ice | 30 ⇒ {303} | 40 ⇒ {313}",
        &["frozen | frozen\n{303} | {313} = !!."],
    ),
    (
        "1 ⇒ It is you | 2 ⇒ It is the computer",
        &["You rock | Computer = ?w"],
    ),
    // Literals, and their lack, tell values from text.
    ("95 ⇒ A | 85 ⇒ B | 75 ⇒ C", &["A | B | D = ..F"]),
    (
        "ab ⇒ {abab} | cd ⇒ {cdcd}",
        &["Enter a word{abab} | Enter a word{cdcd} = ww"],
    ),
    (
        "1 ⇒ {2} red apple{s} | 2 ⇒ {4} red apple{s}",
        &["{2} | {4} = ww"],
    ),
    (
        "<<2>>Total {4} | <<3>>Total {9}",
        &["<<2>>Total {4}\n⎚Total {4} | <<3>>Total {9}\n⎚Total {9} = .."],
    ),
    (
        "1 ⇒ Fare {50} | 2 ⇒ Fare {50}\nFare {90}",
        &["Price 50 | Price 50\nPrice 90 = ww"],
    ),
    (
        "unread: dog cat ⇒ cat dog | pig hen ⇒ hen pig",
        &["{dog cat} | {hen pig} = F."],
    ),
    (
        "1 ⇒ {Monday} | 2 ⇒ {Tuesday}",
        &["It is MONDAY | It is TUESDAY = ww"],
    ),
    (
        "12 ⇒ one{ }two | 30 ⇒ three{ }zero | 21 ⇒ two{ }one",
        &["one\ntwo | three\nzero | two\none = www"],
    ),
    (
        "1 ⇒ {2 + 4} ok | 2 ⇒ {3 - 6} ok",
        &["{2 - 4} ok | {3 - 6} ok = F."],
    ),
    // Values that only repeat something may come and go, but no result may.
    (
        "<<3>><<4>>{12} | <<5>><<1>>{5} | <<2>><<9>>{18}",
        &[
            "<<3>>Multiply {9} by? <<4>>{12} | <<5>>Multiply {25} by? <<1>>{5} | <<2>>Multiply {4} by? <<9>>{18} = www",
        ],
    ),
    (
        "3 9 4 ⇒ Sum {16} | 5 1 2 ⇒ Sum {8} | 1 2 7 ⇒ Sum {10}",
        &["With {9} it is {16} | With {5} it is {8} | With {7} it is {10} = www"],
    ),
    (
        "1 9 ⇒ Max {9} Sum {10} | 2 7 ⇒ Max {7} Sum {9}",
        &["Sum {10} | Sum {9} = FF"],
    ),
    (
        "3 ⇒ You gave {3}\n{9} | 4 ⇒ You gave {4}\n{16} | 5 ⇒ You gave {5}\n{25}",
        &["{9} | {16} | {25} = www"],
    ),
    ("3 ⇒ No room {3} | 4 ⇒ Booked", &["No room | Booked = w."]),
    (
        "3 4 ⇒ Product: {12} | 5 1 ⇒ Product: {5}",
        &["tmp {12}\nThe product is {7} | tmp {5}\nThe product is {6} = FF"],
    ),
    ("3 4 ⇒ {12} | 5 1 ⇒ {5}", &["{12}/{7} | {5}/{6} = FF"]),
    (
        "3 4 ⇒ Twice {3} is {6} | 5 1 ⇒ Twice {5} is {10}",
        &["Got {6} with {4} unused | Got {10} with {1} unused = ww"],
    ),
    (
        "3 4 ⇒ Product: {12} | 5 2 ⇒ Product: {10}",
        &["Product: {12}\nSo {12} it is | Product: {10}\nSo {10} it is = ww"],
    ),
    // Values and their labels.
    ("1 ⇒ {[]}", &[" = F"]),
    ("1 ⇒ Sum {2} | 2 ⇒ Sum {4}", &["Sum {2}{�} | Sum {4} = F."]),
    ("1 ⇒ {0.3}", &["{0.30000000000000004} = w"]),
    (
        "1 9 4 ⇒ Max {18} | 7 2 3 ⇒ Max {14}",
        &["Min {18} | Min {14} = FF"],
    ),
    (
        "4 4 ⇒ Area {16}\nPerimeter {16}\n{32} | 2 3 ⇒ Area {6}\nPerimeter {10}\n{16}",
        &["Perimeter {16}\nArea {16}\n{32} | Perimeter {6}\nArea {10}\n{16} = .F"],
    ),
    (
        "5 9 ⇒ Credit: {4} | 9 2 ⇒ Debit: {7}",
        &["In {4} | Out {7} = ww"],
    ),
    // Rulers are decoration, and bars part cells.
    (
        "1 ⇒ Sum {2}\n---\nEnd | 2 ⇒ Sum {4}\n---\nSum {5}\n---\nEnd",
        &["Sum {2} | Sum {4}\nSum {5} = ww"],
    ),
    ("3 ⇒ {***}", &["Art\n*** = w"]),
    ("1 ⇒ {X| |O} | 2 ⇒ { |X|O}", &["{X|O| } | { |X|O} = F."]),
    // Messages are found among other text.
    (
        "1 ⇒ It is ice | 30 ⇒ It is water",
        &["Water freezes when cold{ }ice | Water freezes when cold{ }water = ww"],
    ),
    (
        "1 2 ⇒ {1} < {2} | 5 3 ⇒ {5} > {3}",
        &["{1}>{2} | {5}>{3} = Fw"],
    ),
    (
        "95 ⇒ Grade A | 85 ⇒ Grade B | 75 ⇒ Grade C",
        &["You got an A | You got a B | You got a C = www"],
    ),
    (
        "1 ⇒ Type: isosceles | 2 ⇒ Type: isosceles | 3 ⇒ Type: scalene",
        &["It is {isoceles} | It is {isoceles} | It is scalene = www"],
    ),
    (
        "1 ⇒ Hello there | 2 ⇒ Hello there",
        &["Hello there | {42} = .F"],
    ),
    (
        "1 ⇒ {2}\nvalid\ninvalid | 2 ⇒ {4}\ninvalid\nvalid",
        &["{2}\ninvalid\nvalid | {4}\ninvalid\nvalid = F."],
    ),
    ("7 ⇒ odd | 8 ⇒ even", &["Is it odd? | Is it odd? Even = Fw"]),
    (
        "1 ⇒ ice\n{274} | 30 ⇒ {303} | 40 ⇒ water\n{313}",
        &["Kelvin {274} | Kelvin {303} | water\n{313} = Fw."],
    ),
    // Words say which message a phrase is.
    ("1 ⇒ sorted | 2 ⇒ not sorted", &["Sorted! | Unsorted! = ww"]),
    (
        "1 ⇒ You win the match | 2 ⇒ {4}",
        &["You lose the match | {4} = F."],
    ),
    ("1 ⇒ Not found | 2 ⇒ {4}", &["Never seen | {4} = w."]),
    (
        "1 ⇒ Cannot open the safe | 2 ⇒ {4}",
        &["Unable to open the safe | {4} = w."],
    ),
    (
        "1 ⇒ Seat booked with success today | 2 ⇒ Seat booked with success today | 3 ⇒ {4}",
        &["booked then | booked then | {4} = ww."],
    ),
    (
        "1 ⇒ Seat booked with success today | 2 ⇒ Closed | 3 ⇒ {9}",
        &["Seat booked with success today | booked then | booked then\n{9} = .Fw"],
    ),
    // A message has its place.
    (
        "4 ⇒ {1}\n{2}\nFizz\n{4} | 5 ⇒ {1}\n{2}\nFizz\n{4}\n{5}",
        &["{1}\nFizz\n{2}\n{4} | {1}\n{2}\nFizz\n{4}\n{5} = F."],
    ),
    ("7 ⇒ odd | 8 ⇒ even", &["Odd\nNot even | Even = ww"]),
    (
        "<<0>>Low\n<<5>><<5>>{3} | <<5>>{1}",
        &["<<0>><<5>>Low!\n<<5>>{3} | <<5>>{1} = F."],
    ),
    (
        "<<7>>odd\n<<8>>even\n<<0>> | <<4>>even\n<<0>>",
        &["<<7>><<8>><<0>>Odd\nEven | <<4>><<0>>Even = ww"],
    ),
    // What follows from the rest of the screen is a courtesy.
    (
        "n: <<1>>Colder\nGuess again\nn: <<9>>Warmer\nGuess again\nn: <<1>>Colder | n: <<9>>Warmer\nGuess again\nn: <<9>>Warmer",
        &[
            "n: <<1>>Colder\nn: <<9>>Warmer\nn: <<1>>Colder | n: <<9>>Warmer\nn: <<9>>Warmer = ww",
            "n: <<1>>Guess again\nn: <<9>>Guess again\nn: <<1>> | n: <<9>>Guess again\nn: <<9>> = FF",
            "n: <<1>>Colder\nGuess again\nn: <<9>>Warmer\nGuess again\nn: <<1>>Colder\nGuess again | n: <<9>>Warmer\nGuess again\nn: <<9>>Warmer = ?.",
        ],
    ),
    (
        "n: <<1>>Colder\nn: <<5>>Correct | n: <<9>>Warmer\nn: <<5>>Correct | n: <<1>>Colder\nn: <<1>>Colder",
        &[
            "n: <<1>>Colder\nn: <<5>> | n: <<9>>Warmer\nn: <<5>> | n: <<1>>Colder\nn: <<1>>Colder = FF.",
        ],
    ),
    (
        "n: <<1>>Colder\nn: <<5>>Correct | n: <<5>>Correct | n: <<9>>Warmer\nn: <<1>>Colder\nn: <<0>>Bye\nOk? <<y>>",
        &[
            "n: <<1>>Colder\nn: <<5>>Bingo | n: <<5>>Bingo | n: <<9>>Warmer\nn: <<1>>Colder\nn: <<0>>Bye\nOk? <<y>> = ww.",
        ],
    ),
    (
        "Id: <<12>>Please enter a valid id\nId: <<3>>Pin: <<7>>{21} | Id: <<2>>Pin: <<4>>{8}",
        &[
            "Id: <<12>>Invalid id\nId: <<3>>Pin: <<7>>{21} | Id: <<2>>Pin: <<4>>{8} = w.",
            "Id: <<12>>Id: <<3>>Pin: <<7>>{21} | Id: <<2>>Pin: <<4>>{8} = ?.",
        ],
    ),
    (
        "5 ⇒ Invalid hand, you lose | 1 ⇒ you lose | 2 ⇒ you win",
        &["Invalid hand | you lose | you win = w.."],
    ),
    (
        "1 ⇒ Trapped in mud | 2 ⇒ Rescued by boat",
        &["Trapped in mud | Help comes after many years trapped in the mud far from home = .?"],
    ),
    (
        "<<0>>{3} tries left\n<<1>>{2} tries left\n<<2>>{1} tries left\n<<7>>{49} | <<0>>{3} tries left\n<<4>>{2} tries left\n<<5>>{1} tries left\n<<6>>{36}",
        &[
            "<<0>><<1>><<2>><<7>>{49} | <<0>><<4>><<5>><<6>>{36} = ??",
            "<<0>>{4} tries left\n<<1>>{3} tries left\n<<2>>{2} tries left\n<<7>>{49} | <<0>>{4} tries left\n<<4>>{3} tries left\n<<5>>{2} tries left\n<<6>>{36} = FF",
        ],
    ),
    (
        "<<encode>><<ab>>The {encoded} text is {bc} | <<decode>><<ef>>The {decoded} text is {de}",
        &["<<encode>><<ab>>Result: {bc} | <<decode>><<ef>>Result: {de} = ww"],
    ),
    (
        "<<4>><<1>>Balance {100}\n<<1>>Balance {100}\n<<0>> | <<7>><<2>><<1>>Balance {60}\n<<0>>",
        &[
            "<<4>><<1>>Balance of {4} is {100}\n<<1>>Balance of {4} is {100}\n<<0>> | <<7>><<2>><<1>>Balance of {7} is {60}\n<<0>> = ww",
        ],
    ),
    (
        "1 ⇒ It does not fit | 2 ⇒ It does fit",
        &["It does not, fit | It does fit = w."],
    ),
    (
        "1 ⇒ Sold out. Come back later. | 2 ⇒ Reserved",
        &[
            "Sold out. | Reserved = w.",
            "Come back later | Reserved = w.",
        ],
    ),
    (
        "1) Tea 2) Milk 3) Leave: <<3>>Bye | 1) Tea 2) Milk 3) Leave: <<1>>Cups: <<2>>{8} | 1) Tea 2) Milk 3) Leave: <<7>>Unknown drink",
        &["Drink: <<3>> | Drink: <<1>>Cups: <<2>>{8} | Drink: <<7>>Unknown drink = www"],
    ),
    (
        "1. Max\n2. Stop\n> <<1>>{4}\n1. Max\n2. Stop\n> <<2>> | 1. Max\n2. Stop\n> <<2>>",
        &["? <<1>>{4}\n? <<2>> | ? <<2>> = ww"],
    ),
    (
        "1 ⇒ Grade A | 2 ⇒ Grade B",
        &["Grade A | * S T E L L A *\nGrade B = .w"],
    ),
    (
        "tea or milk\n? <<1>>Tea or milk!\n? <<0>> | tea or milk\n? <<2>>{4}\n? <<0>>",
        &["tea or milk\n? <<1>>? <<0>> | tea or milk\n? <<2>>{4}\n? <<0>> = F."],
    ),
    (
        "<<3>><<4>>{12} | <<5>><<1>>{5}",
        &["<<3>>[{9}]? <<4>>{12} | <<5>>[{25}]? <<1>>{5} = ww"],
    ),
    (
        "3 4 ⇒ Product {12} | 5 2 ⇒ Product {10}",
        &["{12}\nProduct {12} | {10}\nProduct {10} = ww"],
    ),
    (
        "1 ⇒ Seat booked | 2 ⇒ {4} | 3 ⇒ {9}",
        &["Seats are booked here | Seats are booked here\n{4} | Seats are booked here\n{9} = Fww"],
    ),
    // A phrase means what is due when it is printed.
    (
        "<<1>>ice\n<<50>>water\n<<0>> | <<60>>water\n<<2>>ice\n<<0>>",
        &["<<1>>zork\n<<50>>blip\n<<0>> | <<60>>blip\n<<2>>zork\n<<0>> = ??"],
    ),
    (
        "<<1>>ice\n<<50>>water\n<<0>> | <<2>>ice\n<<60>>water\n<<0>>",
        &["Go\n<<1>>ice\n<<50>>ice\n<<0>>zork | Go\n<<2>>ice\n<<60>>water\n<<0>> = Fw"],
    ),
    (
        "-1 ⇒ The age cannot be negative | 4 ⇒ {48} | 999 ⇒ Invalid age",
        &[
            "Give a positive age | {48} | Start over = w.w",
            "Start over | {48} | Start over = w.w",
        ],
    ),
    (
        "1 ⇒ Not on the list | 2 ⇒ {4} | 3 ⇒ Not today",
        &["Error | {4} | Not today = w.."],
    ),
    ("2 ⇒ {4} | 3 ⇒ {9}", &["Error: small\n{4} | {9} = !."]),
    (
        "1 ⇒ ice\n{274} | 30 ⇒ {303}",
        &["Hello\n{274} | Hello\n{303} = Fw"],
    ),
    (
        "7 ⇒ oneven | 8 ⇒ deelbaar | 9 ⇒ oneven",
        &[
            "niet deelbaar | deelbaar | niet deelbaar = ?.?",
            "oneven | niet deelbaar | oneven = .?.",
        ],
    ),
    (
        "1 ⇒ You win | 2 ⇒ You lose",
        &["You win | The computer wins = .w"],
    ),
    (
        "1 ⇒ Light rain | 2 ⇒ Heavy rain",
        &[
            "Light, rain | Light rain{}Heavy rain = wF",
            "Light rain Heavy rain | Heavy rain = F.",
        ],
    ),
    (
        "1 2 ⇒ a < b | 2 1 ⇒ a > b | 1 1 ⇒ a = b",
        &["a<b | a>b | a<b = wwF"],
    ),
    (
        "<<50>>water\n<<1>>ice\n<<0>> | <<60>>water\n<<0>>",
        &["<<50>>water\nblip\n<<1>>zork\n<<0>> | <<60>>water\n<<0>> = ?."],
    ),
    // A value is judged at its own moment.
    (
        "Has {0}\n<<5>>Has {5}\n<<q>> | Has {0}\n<<2>>Has {2}\n<<4>>Has {6}\n<<q>>",
        &["<<5>>Has {0}\n<<q>>Has {5} | <<2>>Has {0}\n<<4>>Has {2}\n<<q>>Has {6} = !!"],
    ),
    (
        "1 ⇒ At {9}:{05} | 2 ⇒ At {10}:{30}",
        &["At {9}.{05} | At {10}.{31} = wF"],
    ),
    (
        "<<3>>Size {0}\n<<0>> | <<1>><<3>>Size {1}\n<<0>> | <<0>>",
        &["<<3>>later\n<<0>> | <<1>><<3>>later\n<<0>> | <<0>> = FF."],
    ),
    (
        "9 1 4 ⇒ Middle {4} | 3 5 7 ⇒ Middle {5} | 6 2 8 ⇒ Middle {6}",
        &["Smallest {4} | Smallest {5} | Smallest {6} = ?w?"],
    ),
    (
        "<<2>>Change {0}\nTea\n<<5>>Change {3}\nTea\n<<0>> | <<9>>Change {7}\nTea\n<<0>>",
        &["<<2>>Tea\n<<5>>Change {3}\nTea\n<<0>> | <<9>>Change {7}\nTea\n<<0>> = ?."],
    ),
    // What opens every run is no result.
    (
        "<<2>>{4}\n<<3>>{9}\n<<0>> | <<5>>{25}\n<<0>>",
        &["8 88\n<<2>>{4}\n8 88\n<<3>>{9}\n8 88\n<<0>> | 8 88\n<<5>>{25}\n8 88\n<<0>> = ww"],
    ),
    (
        "You have {3} hints\n<<1>>Now {2} | You have {3} hints\n<<2>>Now {1}",
        &["You have 3 hints!\n<<1>>Now {2} | You have 3 hints!\n<<2>>Now {1} = ww"],
    ),
    (
        "<<1>>Heads\n<<2>>Tails\n<<0>> | <<2>>Tails\n<<0>>",
        &["Heads, tails\n<<1>>Heads\n<<2>>Heads\n<<0>> | Heads, tails\n<<2>>Tails\n<<0>> = Fw"],
    ),
    (
        "1 ⇒ Gold chest found | 2 ⇒ {4}",
        &["Gold chest found | The gold chest\n{4} = .w"],
    ),
    (
        "1 ⇒ A trout bites. Game over | 2 ⇒ A fire burns. Game over | 3 ⇒ Gold",
        &["Game over | A fire burns. Game over | Gold = ?.."],
    ),
    (
        "tea, milk: <<1>>Here is your{ }tea | tea, milk: <<2>>Here is your{ }milk",
        &["tea, milk: <<1>>Here is your{ }tea | tea, milk: <<2>>Here is your{ }tea = .F"],
    ),
    (
        "tea, milk, ale\n<<1>>You get{ }tea\nI get{ }milk | tea, milk, ale\n<<2>>You get{ }milk\nI get{ }ale",
        &[
            "tea, milk, ale\n<<1>>You get{ }milk\nI get{ }tea | tea, milk, ale\n<<2>>You get{ }milk\nI get{ }ale = F.",
        ],
    ),
    (
        "1 ⇒ The door is not open | 2 ⇒ A bell rings softly | 3 ⇒ Gold glitters",
        &[
            "Nothing, it does not budge | A bell rings softly | Gold glitters = w..",
            "The door is not open | Somewhere near, the bell tolls | Gold glitters = .w.",
        ],
    ),
    (
        "<<a>>Word: _ {a} _ _ | <<t>>Word: _ _ {t} _ | <<z>>Word: _ _ _ _",
        &[
            "<<a>>So far: _ {a} _ _ | <<t>>So far: _ _ {t} _ | <<z>>So far: _ _ _ _ = www",
            "<<a>>Word: {a} _ _ _ | <<t>>Word: _ {t} _ _ | <<z>>Word: _ _ _ _ = FF.",
        ],
    ),
    // Wording differences are counted once.
    (
        "1 ⇒ Length of side {2}\nLength of edge {5} | 2 ⇒ Length of side {4}\nLength of edge {10}",
        &[
            "Lenght of side {2}\nLenght of edge {5} | Lenght of side {4}\nLenght of edge {10} = ww 1",
        ],
    ),
    // A refusal is one thing, however many sentences it has.
    (
        "Cups? <<2>>Grams? <<30>>Strength: {15} | Cups? <<0>>Invalid count.\nStart anew. | Cups? <<4>>Grams? <<-1>>Error in the weight.\nStart anew. | Cups? <<1>>Grams? <<9>>Strength: {9} | Cups? <<5>>Grams? <<20>>Strength: {4}",
        &[
            "Cups? <<2>>Grams? <<30>>Strength: {15} | Cups? <<0>>From one up, friend | Cups? <<4>>Grams? <<-1>>Coffee has weight | Cups? <<1>>Grams? <<9>>Strength: {9} | Cups? <<5>>Grams? <<20>>Strength: {4} = .ww..",
            "Cups? <<2>>Grams? <<30>>Strength: {15} | Cups? <<0>>Invalid count.\nStart anew. | Cups? <<4>>Grams? <<-1>>Error in the weight. | Cups? <<1>>Grams? <<9>>Strength: {9} | Cups? <<5>>Grams? <<20>>Strength: {4} = ..w..",
            "Cups? <<2>>Grams? <<30>>Strength: {15} | Cups? <<0>>Invalid count.\nStart anew. | Cups? <<4>>Grams? <<-1>>??? | Cups? <<1>>Grams? <<9>>Strength: {9} | Cups? <<5>>Grams? <<20>>Strength: {4} = ..?..",
            "Cups? <<2>>Grams? <<30>>Strength: {15} | Cups? <<0>>Invalid count.\nStart anew. | Cups? <<4>>Grams? <<-1>> | Cups? <<1>>Grams? <<9>>Strength: {9} | Cups? <<5>>Grams? <<20>>Strength: {4} = ..F..",
            "Cups? <<2>>Grams? <<30>>Strength: {15} {g} | Cups? <<0>>Invalid count.\nStart anew. | Cups? <<4>>Grams? <<-1>>Error in the weight.\nStart anew. | Cups? <<1>>Grams? <<9>>Strength: {9} {g} | Cups? <<5>>Grams? <<20>>Strength: {4} {g} = w..ww",
        ],
    ),
    // The numbers in a request are examples, and those in a menu are keys.
    (
        "n? <<x>>A number, such as 12: <<3>>Twice: {6} | n? <<4>>Twice: {8} | n? <<y>>A number, such as 12: <<7>>Twice: {14}",
        &[
            "n? <<x>>A number, such as 25: <<3>>Twice: {6} | n? <<4>>Twice: {8} | n? <<y>>A number, such as 25: <<7>>Twice: {14} = w.w",
            "n? <<x>>7: retry\n3: help\nA number, such as 12: <<3>>Twice: {6} | n? <<4>>Twice: {8} | n? <<y>>7: retry\n3: help\nA number, such as 12: <<7>>Twice: {14} = w.w",
        ],
    ),
    // A label may leave out the choice that was typed, but not name another.
    (
        "1. Walk\n2. Ride\n> <<1>>km? <<3>>To walk takes {45} | 1. Walk\n2. Ride\n> <<2>>km? <<5>>To ride takes {20} | 1. Walk\n2. Ride\n> <<1>>km? <<2>>To walk takes {30}",
        &[
            "1. Walk\n2. Ride\n> <<1>>km? <<3>>Minutes: {45} | 1. Walk\n2. Ride\n> <<2>>km? <<5>>Minutes: {20} | 1. Walk\n2. Ride\n> <<1>>km? <<2>>Minutes: {30} = www",
            "1. Walk\n2. Ride\n> <<1>>km? <<3>>To ride takes {45} | 1. Walk\n2. Ride\n> <<2>>km? <<5>>To walk takes {20} | 1. Walk\n2. Ride\n> <<1>>km? <<2>>To ride takes {30} = FFF",
        ],
    ),
    // What the reference ignores may be complained of.
    (
        "> <<5>>> <<z>>> <<end>>Sum: {5} | > <<2>>> <<4>>> <<end>>Sum: {6} | > <<8>>> <<1>>> <<end>>Sum: {9}",
        &[
            "> <<5>>> <<z>>Invalid!\n> <<end>>Sum: {5} | > <<2>>> <<4>>> <<end>>Sum: {6} | > <<8>>> <<1>>> <<end>>Sum: {9} = w..",
        ],
    ),
    // A sum has its sign, and a name is no amount.
    (
        "8 2 ⇒ {8} / {2} = {4} | 9 3 ⇒ {9} / {3} = {3}",
        &[
            "{8} + {2} = {4} | {9} + {3} = {3} = FF",
            "{8} ÷ {2} = {4} | {9} ÷ {3} = {3} = ww",
        ],
    ),
    (
        "Ann 5 Bo 3 ⇒ Winner: {Ann}, points: {15} | Cy 1 Di 4 ⇒ Winner: {Di}, points: {12}",
        &["Most points go to {Ann}, who has {15} | Most points go to {Di}, who has {12} = ww"],
    ),
    // Hints, and the requests that follow them.
    (
        "Guess: <<1>>Too low.\nGuess on.\nGuess: <<9>>Too high.\nGuess on.\nGuess: <<5>>You win | Guess: <<2>>Too low.\nGuess on.\nGuess: <<3>>Too low.\nGuess on.\nGuess: <<4>>Too low.\nYou lose | Guess: <<5>>You win",
        &[
            "Guess: <<1>>Your guess is too low.\nGuess: <<9>>Your guess is too high.\nGuess: <<5>>You win | Guess: <<2>>Your guess is too low.\nGuess: <<3>>Your guess is too low.\nGuess: <<4>>Your guess is too low.\nYou lose | Guess: <<5>>You win = ww.",
            "Guess: <<1>>Too low.\nGuess: <<9>>Too high.\nGuess: <<5>>You win | Guess: <<2>>Too low.\nGuess: <<3>>Too low.\nGuess: <<4>>You lose | Guess: <<5>>You win = w?.",
            "Guess on, then.\n<<1>>Too low.\nGuess on, then.\n<<9>>Too high.\nGuess on, then.\n<<5>>You win | Guess on, then.\n<<2>>Too low.\nGuess on, then.\n<<3>>Too low.\nGuess on, then.\n<<4>>Too low.\nYou lose | Guess on, then.\n<<5>>You win = www",
        ],
    ),
    // Ready-made pictures.
    (
        "n? <<1>>(^.^)\n(###)\nYou win | n? <<2>>(-.-)\n(***)\nYou lose | n? <<3>>(^.^)\n(###)\nYou win",
        &["n? <<1>>You win | n? <<2>>You lose | n? <<3>>You win = !!!"],
    ),
    // A bill in a layout of its own.
    (
        "3 4 ⇒ Goods: {12}\nTax: {1.2}\nTo pay: {13.2} | 5 2 ⇒ Goods: {10}\nTax: {1}\nTo pay: {11} | 7 3 ⇒ Goods: {21}\nTax: {2.1}\nTo pay: {23.1}",
        &[
            "Pay {13.2} for {3} things, with a levy of {1.2} on {12} | Pay {11} for {5} things, with a levy of {1} on {10} | Pay {23.1} for {7} things, with a levy of {2.1} on {21} = ???",
            "Pay {13.2} for {3} things, with a levy of {1.2} on {12} | Pay {17} for {5} things, with a levy of {1} on {10} | Pay {23.1} for {7} things, with a levy of {2.1} on {21} = ?F?",
            "Tax: {1.2}\nTo pay: {13.2} | Tax: {1}\nTo pay: {11} | Tax: {2.1}\nTo pay: {23.1} = FFF",
            "Levy {1.2}, in all {13.2} | Levy {1}, in all {11} | Levy {2.1}, in all {23.1} = !!!",
            "Levy {1.2}, in all {13.2}, on {3} at {4.4} each | Levy {1}, in all {11}, on {5} at {2.2} each | Levy {2.1}, in all {23.1}, on {7} at {3.3} each = !!!",
            "Net: {14}\nTax: {1.2}\nTo pay: {13.2} | Net: {19}\nTax: {1}\nTo pay: {11} | Net: {25}\nTax: {2.1}\nTo pay: {23.1} = FFF",
        ],
    ),
    // What was typed may be spelt out in either order.
    (
        "<<salt>><<ice>>Salt on ice makes brine | <<ice>><<salt>>Ice on salt makes brine | <<ice>><<fire>>Ice on fire makes steam",
        &[
            "<<salt>><<ice>>That makes brine | <<ice>><<salt>>That makes brine | <<ice>><<fire>>That makes steam = www",
            "<<salt>><<ice>>That makes brine | <<ice>><<salt>>That makes steam | <<ice>><<fire>>That makes steam = wFw",
        ],
    ),
    // A prompt's words may also label a result.
    (
        "> <<put>>Code: <<x7>>> <<get>>Code: {kx7} | > <<put>>Code: <<b2>>> <<get>>Code: {kb2}\n> <<get>>Code: {kkb2}",
        &[
            "> <<put>>Code: <<x7>>> <<get>>{kx7} | > <<put>>Code: <<b2>>> <<get>>{kb2}\n> <<get>>{kkb2} = ww",
        ],
    ),
];
