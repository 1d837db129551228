#!/usr/bin/env bats
# uir-view: the page, driven in headless Chromium, and the Graphviz output.
# shellcheck disable=SC2016,SC2154  # The quoted $ is JavaScript's. Bats sets stderr.
load common

setup() {
  common_setup
  cp "$ROOT"/examples/{dot,matmul,index_math,prefix_sum}.uir .
}

# browse PAGE [CHROMIUM_OPTION...]: runs the JavaScript on stdin as a visitor to the page, with the
# helpers of visitor.js, and fails if any `expect` does or if the page throws.
browse() {
  {
    sed '/<title>/r '<(echo '<script>' && cat "$BATS_TEST_DIRNAME/visitor.js" && echo '</script>') "${1%%#*}"
    printf '<script>visit(() => {%s})</script>' "$(cat)"
  } >visited.html
  # The page is a local file of our own, and the browser is given no way to reach a network.
  HOME=$PWD timeout 120 chromium --headless --no-sandbox --disable-gpu --no-proxy-server \
    --disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' --window-size=1400,900 \
    "${@:2}" --dump-dom "file://$PWD/visited.html#${1#*#}" 2>browser.log >dom.html
  run -0 grep -oP '(?<=<output>)[^<]*(?=</output>)' dom.html
  expect_stdout "all as expected"
}

@test "pointing at a line lights what it became, what it came from, and what is known of it" {
  mlc.sh explore matmul.uir --target=avx2 -o page.html
  browse page.html <<'END'
    expect(texts('#left nav button'), 'source,desugar,simplify,rangeify,tile,linearize,C');
    hover('#left', '%prod =');
    expect(texts('#right .lit code'), 'sum_acc += A[256*i + k] * B[128*k + j]');
    expect(texts('#right code').slice(3, 6), 'for i < 128, j < 128:,sum_acc = -0.0,for k < 256:');
    click('#right .modes button', 'text');
    expect(texts('#right .lit code'), /^%prod = mul %\w+ %\w+$/);
    expect(texts('#inspector dd'), /^f32\[256 128 128\],none/);
    expect(texts('#inspector .remark'), /rangeify.*%prod/);

    hover('#right', 'range 256');
    expect(texts('#left .lit code'), /= reduce/);
    expect(texts('#inspector dd'), /^i32,0\.\.255,%\w+ › %\w+/);

    hover('#left', '%a_ki =');
    expect(texts('#right .lit, #right .heir').length > 0, true);

    click('#right nav button', 'C');
    hover('#left', '%prod =');
    expect(texts('#right .lit code, #right .heir code'), /\+ .* \* /);
    expect(texts('#remarks .badge'), /tile.*rangeify/);

    click('#left .row', '%prod =');
    hover('#left', '%put ');
    expect(texts('#left .cursor code'), /^%prod/);
END
}

@test "for CUDA the last stage is called so, and its words are colored" {
  mlc.sh explore matmul.uir --target=cuda -o tensors.html
  mlc.sh explore "$BATS_TEST_DIRNAME/mock_cuda/reverse.uir" --week=8 --target=cuda -o kernel.html
  browse 'tensors.html#left=source&right=cuda' <<'END'
    expect(texts('#right nav button[aria-pressed=true]'), 'CUDA');
    expect(texts('#right .keyword'), /__global__.*__shared__.*__syncthreads/);
    expect(texts('#right .name'), /threadIdx/);
END
  browse 'kernel.html#left=source&right=cuda' <<'END'
    hover('#left', '%put ');
    expect(texts('#right .lit code'), /^out\[.*\] = tile\[/);
END
}

@test "everything can be done from the keyboard" {
  uir-view index_math.uir -o page.html
  browse 'page.html#left=source&right=simplify&line=7' <<'END'
    expect(texts('#left .cursor code'), /^%out/);
    expect(texts('#inspector .remark'), /simplify.*→/);
    press('ArrowUp');
    expect(texts('#left .cursor code'), /^%start/);
    press('ArrowRight', '2');
    expect(texts('#right .cursor code'), '%start = mul %row 8');
    press('n');
    expect(texts('nav [aria-pressed=true]'), 'desugar,simplify');
    press('p', 'g');
    expect(texts('#right .node').length, 5);
    expect(texts('#right .node.cursor text'), /^%\w+ : i32/);
    expect(location.hash, /left=source&right=desugar.graph/);

    const light = getComputedStyle(document.body).backgroundColor;
    press('t');
    expect(getComputedStyle(document.body).backgroundColor !== light, true);
END
}

@test "an invalid program gets a page with its errors in place, and the user's text stays text" {
  name='<img src=x onerror=alert(1)> "&amp;.uir'
  printf '%s\n' '# </script><b>bold</b> <!-- /*SCRIPT*/' '%a = add 1 2.0' '%b = add 1 1' '%c = <i>' >"$name"
  run -2 --separate-stderr uir-view "$name" -o page.html
  contains "$stderr" "invalid: "
  browse page.html <<'END'
    expect(texts('h1'), '<img src=x onerror=alert(1)> "&amp;.uir');
    expect(texts('.comment')[0], '# <\/script><b>bold</b> <' + '!-- /*SCRIPT*/');
    expect(texts('img, main b, main i').length, 0);
    expect(texts('#left .row.error .gutter'), '2,4');
    expect(texts('#left .row.error + .message')[0], /add/);
END
}

@test "a program of 5,000 statements can be walked, as text and as a graph" {
  {
    echo '%b = buffer 1 dtype=f32 slot=0' && echo '%c = shrink %b 0 shape=[]' && echo '%x0 = load %c'
    seq 5000 | awk '{ printf "%%x%d = %s %%x%d %d.5\n", $1, $1 % 2 ? "add" : "mul", $1 - 1, $1 }'
    echo '%s = store %c %x5000' && echo '%done = after %b %s'
  } >long.uir
  uir-view long.uir -o page.html
  browse 'page.html#right=rangeify.text' <<'END'
    expect(texts('#left .row').length < 500, true);
    press('End', 'ArrowUp', 'ArrowUp');
    expect(texts('#right .lit code'), '%x5000 = mul %x4999 5000.5');
    expect(isInSight('#right .lit'), true);
    press('g');
    expect(texts('#left .box'), /^%x4999 .*,%x5000 .*,%s = store/);
END
}

@test "passes that changed nothing are marked" {
  uir-view matmul.uir --pass 'tile=sed "s/ *#.*//; s/ = /  =  /"' -o page.html
  browse 'page.html#right=tile' <<'END'
    expect(texts('#left nav .change-none'), 'desugar,tile');
    expect(texts('#left nav .change-order'), /linearize/);
    expect(texts('#right .job p'), /^changed nothingYour pass: sed/);
    expect(texts('#right code'), /for k < 256:/);
END
}

@test "simplify goes one rewrite at a time, with the user's rules and without tile" {
  echo 'twice: (add x:i32 x) => (mul x 2)' >my.rules
  printf '%s\n' '%x = param 0 dtype=i32' '%a = add %x 0' '%b = mul %a 1' '%out = add %b %b' >f.uir
  mlc.sh explore f.uir --rules my.rules -o page.html
  browse 'page.html#right=simplify.rewrites' <<'END'
    expect(texts('.place, .rewrite h3, .rule'), '1 of 3,add-zeroat %a, line 2,(add x 0) => x');
    expect(texts('.changes .removed code'), '%a = add %x 0,%b = mul %a 1');
    expect(texts('.changes .row:not(.removed) code').slice(1), '%b = mul %x 1,%out = add %b %b');
    press('.', '.');
    expect(texts('.rewrite h3'), /^twice/);
    expect(texts('.changes .added code'), '%out = mul %x 2');
    expect(texts('#left .lit code'), '%out = add %b %b');
END
  mlc.sh explore f.uir -O0 -o page.html
  run -1 grep -E '"name":"(simplify|tile)"' page.html
}

@test "the walk follows the schedule, through a packed copy and into a tail" {
  printf '%s\n' '# uir schedule 1' 'kernel %sum' 'split i 48 -> ib row' 'split j 32 -> jb column' \
    'order jb ib k row column' 'stage $2 at jb as k column' >my.schedule
  mlc.sh explore matmul.uir --schedule=my.schedule -o page.html
  browse 'page.html#left=tile&right=tile.walk&by=ib' <<'END'
    expect(texts('.place, figcaption'), '1 of 12,B 256×128[0:256, 0:32],A 128×256[0:48, 0:256],C 128×128[0:48, 0:32]');
    press('.', '.');
    expect(texts('.touched'), '[0:256, 0:32],[96:128, 0:256],[96:128, 0:32]');
    press('.', '.');
    expect(texts('.touched'), '[0:256, 32:64],[48:96, 0:256],[48:96, 32:64]');
    expect(texts('#left .lit code'), /\+= A\[/);
    expect([[0.3, 0.5], [0.1, 0.9], [0.3, 0.9]].map(([x, y]) => shadeAt(all('canvas')[2], x, y)), 'now,reached,to come');
    click('.loops button', 'k');
    press('.', '.', '.');
    expect(texts('.touched'), '[3, 0:32],[0:48, 3],[0:48, 0:32]');
    click('#right nav button', 'rangeify');
    press('.');
    expect(texts('.place, .touched'), '2 of 16,384,[0:256, 1],[0, 0:256],[0, 1]');
END
  # A read that is hoisted out of a loop counts for each of its steps.
  uir-view "$ROOT/examples/softmax.uir" -o page.html
  browse 'page.html#right=rangeify.walk' <<'END'
    const menu = all('select')[0];
    menu.selectedIndex = menu.length - 1;
    menu.onchange();
    press('.', '.', '.', '.', '.');
    expect(texts('figcaption').sort(), 'Y 2×4[1, 1],e_tmp 4×2[1, 1],p_tmp 2[1]');
END
}

@test "a user's pass that drops the comments is traced by name, and one that fails is shown" {
  mlc.sh explore dot.uir --pass 'simplify=grep -v ^# | sed "s/ *#.*//"' -o page.html
  browse 'page.html#right=rangeify.text' <<'END'
    hover('#left', '%prod =');
    expect(texts('#right .lit code'), /^%prod = mul/);
END
  run -2 mlc.sh explore dot.uir --pass 'rangeify=sed s/mul/cmplt/' -o page.html
  browse page.html <<'END'
    expect(texts('#right nav button'), 'source,desugar,simplify,rangeify');
    expect(texts('#right .row.error + .message'), /^invalid: /);
END
  run -3 mlc.sh explore dot.uir --pass 'tile=exit 3' -o page.html
  grep -q 'your pass failed, with status 3' page.html
  run -2 mlc.sh explore dot.uir --schedule=dot.uir -o none.html
  [[ ! -e none.html ]]
}

@test "a folder of dumps from another compiler is shown in natural order, errors and all" {
  mkdir dumps
  echo tokens >dumps/0.txt
  cp dot.uir dumps/1-read.uir
  { printf '\xef\xbb\xbf' && sed 's/#.*//; s/$/\r/' dot.uir; } >'dumps/2-<b>same.uir'
  sed s/mul/mull/ dot.uir >dumps/9-wrong.uir
  uir-rangeify dot.uir | sed 's/ *#.*//' >dumps/10-loops.uir
  printf '/* </script> */\r\nint x;\r\n' >dumps/10-loops.c
  touch dumps/weights.bin dumps/.3-hidden.uir
  run -2 --separate-stderr mlc.sh explore dumps -o page.html
  contains "$stderr" "invalid: dumps/9-wrong.uir:7"
  browse page.html <<'END'
    expect(texts('#left nav button'), '0,1-read,2-<b>same,9-wrong,10-loops,10-loops.c');
    expect(texts('#left nav .change-none, #left nav .error'), '2-<b>same,9-wrong');
    expect(texts('#right .row.error + .message'), /9-wrong.uir:7/);
    click('#right nav button', '10-loops');
    hover('#left', '%prod =');
    expect(texts('#right .lit code')[0], 'sum_acc += a[k] * b[k]');
    click('#right nav button', '10-loops.c');
    expect(texts('#right code'), '/* <\/script> */,int x;');
END
}

@test "our own dumps can be explored, and a folder gets clear errors" {
  mlc.sh render dot.uir --dump=dumps -o dot.c
  mlc.sh explore dumps -o page.html
  for option in --dot -O0 --pass=tile=cat --target=avx2; do
    run -64 uir-view dumps "$option"
    contains "$output" "not for a folder"
  done
  run -64 uir-view dumps -o dumps/2-desugar.uir
  mkdir empty
  run -2 uir-view empty
  contains "$output" "invalid: empty: it holds no dumps"
}

@test "equal layers are folded, but not one that differs, nor with --unfold" {
  awk -v kind=kernels -v count=120 -f "$ROOT/bench/programs.awk" |
    sed 's/%h60 = relu/%h60 = neg/; s/matmul %h90 %h0/matmul %h90 %h3/' >layers.uir
  uir-view layers.uir -o page.html
  browse 'page.html#right=tile' <<'END'
    expect(texts('#left code'), /%h1 = relu.*%h60 = neg.*matmul %h90 %h3.*%final/);
    expect(texts('#left .row').length < 25, true);
    expect(texts('#left .fold')[0], '116 lines of repeated layers');
    expect(texts('#right .fold').length, 3);
    expect(texts('#folds'), /^11\d repeated layers folded/);
END
  lacks "$(<page.html)" product30
  # Graphviz would take minutes over the long edges from %h0.
  timeout 60 uir-view layers.uir --unfold -o page.html
  grep -q product30 page.html
  run -1 grep -F 'u003csvg' page.html
}

@test "the page refers to nothing outside itself, and is the same each time" {
  uir-view dot.uir -o page.html
  run -1 grep -E '\b(src|href)=|url\(|@import' page.html
  uir-view dot.uir | cmp - page.html
}

@test "a valid program that has no C still has a page, which says why" {
  printf '%s\n' '%b = buffer 1 dtype=i32 slot=0' '%p = param 0 dtype=i32 shape=[1]' \
    '%s = store %b %p' '%done = after %b %s' >free.uir
  uir-view free.uir -o page.html
  grep -q 'invalid: free.uir:2' page.html
}

@test "the page is still made without Graphviz" {
  PATH=$UIR_BIN uir-view dot.uir -o page.html
  run -1 grep -F 'u003csvg' page.html
}

@test "--dot nests the loops, and sets memory apart" {
  uir-rangeify matmul.uir | uir-view --dot >piped.dot
  uir-view --dot --stage=rangeify matmul.uir >staged.dot
  for file in piped.dot staged.dot; do
    [[ $(grep -oP '^ *subgraph' "$file" | awk '{ print length }' | xargs) == "10 12 14" ]]
    grep -q '%A : .*shape=cylinder' "$file"
    run -1 grep '%prod : .*shape=cylinder' "$file"
    run -0 --separate-stderr dot -Tsvg "$file"
    expect_stderr ""
  done
}

@test "--dot draws statements that share a line in the 10-411 dialect" {
  run -0 uir-view --dot --dialect=10-411 <<<$'%a = add 1 2 %b = mul\n%a %a %ok = assert %b 9'
  contains "$output" 'r0 -> r1'
  contains "$output" 'r1 -> r2'
}
