# --fetch, against an https server that this file starts on loopback.
load common

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=test \
    -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem 2>/dev/null
  export LOG=$PWD/requests CURL_CA_BUNDLE=$PWD/certificate.pem no_proxy='*'
  python3 "$BATS_TEST_DIRNAME/https_server.py" certificate.pem key.pem >"$LOG" 2>/dev/null 3>&- &
  export SERVER=$!
  wait_for_log '^[0-9]'
}

teardown_file() { kill "$SERVER"; }

setup() {
  common_setup
  export XDG_CACHE_HOME=$PWD/cache
  digest=$(printf abcd | sha256sum | cut -d ' ' -f 1)
}

wait_for_log() {
  for _ in {1..200}; do
    grep -qs "$1" "$LOG" && return
    sleep 0.1
  done
  return 1
}

# Writes f.uir, which holds if the server's PATH gave "abcd".
asking_for() {
  printf '%s\n' "%m = buffer 1 dtype=i32 slot=0 url=https://127.0.0.1:$(head -n 1 "$LOG")$1 sha256=$digest" \
    '%all = load %m' '%x = index %all 0' '%ok = assert %x 1684234849' >f.uir
}

cached_files() { find . -path './cache/*' -type f -printf '%f\n'; }

@test "nothing is downloaded without --fetch, and with it only once" {
  asking_for /once
  run -2 uir-run f.uir
  contains "$output" 'pass --fetch'
  [[ $(grep -c /once "$LOG") == 0 ]]
  mlc.sh run --fetch f.uir
  mlc.sh run --fetch f.uir
  uir-check f.uir | uir-run
  [[ $(grep -c /once "$LOG") == 1 && $(cached_files) == "$digest" ]]
}

@test "a redirect is followed" {
  asking_for /moved
  uir-run --fetch f.uir
}

@test "a bad download is explained, and leaves nothing in the cache" {
  for case in '/wrong:does not match sha256=' '/long:more than the 4 bytes' '/missing:404' \
    '/cut:could not be downloaded'; do
    asking_for "${case%:*}"
    run -2 uir-run --fetch f.uir
    contains "$output" "${case#*:}"
    [[ -z $(cached_files) ]]
  done
}

@test "a server that is not trusted is refused" {
  asking_for /good
  run -2 env -u CURL_CA_BUNDLE uir-run --fetch f.uir
  contains "$output" certificate
}

@test "a killed download does no harm to the next" {
  asking_for /stalled
  setsid uir-run --fetch f.uir 3>&- &
  wait_for_log /stalled
  kill -KILL -- "-$!"
  [[ -z $(cached_files) ]]
  asking_for /good
  uir-run --fetch f.uir
}

@test "downloads at the same time all succeed" {
  asking_for /good
  seq 6 | xargs -P 6 -I {} uir-run --fetch f.uir
  [[ $(cached_files) == "$digest" ]]
}

@test "a damaged entry is noticed, and --fetch repairs it" {
  asking_for /good
  uir-run --fetch f.uir
  printf dcba >"cache/uir/data/$digest"
  run -2 uir-run f.uir
  contains "$output" '--fetch downloads it again'
  uir-run --fetch f.uir
  uir-run f.uir
}
