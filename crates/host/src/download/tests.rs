//! Downloads from a scripted server on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;
use std::{fs, thread};

use tempfile::TempDir;

use super::*;

const WHOLE: &str = "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nhello";
const CUT_SHORT: &str = "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nhel";
const BUSY: &str = "HTTP/1.1 503 Service Unavailable\r\nContent-Length: 0\r\n\r\n";
const MISSING: &str = "HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n";

/// Gives each answer to one connection, and passes on the requests' headers.
fn serve(answers: &'static [&'static str]) -> (Location, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://me:p%40ss@{}/file?key=p%40ss", listener.local_addr().unwrap());
    let (sender, requests) = channel();
    thread::spawn(move || {
        for (answer, stream) in answers.iter().zip(listener.incoming()) {
            let mut stream = stream.unwrap();
            let head = BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
            let _ = sender.send(head.collect::<Vec<_>>().join("\n"));
            stream.write_all(answer.as_bytes()).unwrap();
        }
        // Keeps the port, so that no other test's server can take it.
        listener.incoming().for_each(drop);
    });
    (Location::parse(&url).unwrap(), requests)
}

fn limits() -> Limits {
    Limits { pause: Duration::from_millis(1), ..Limits::default() }
}

fn downloader(cache: &TempDir) -> Downloader {
    Downloader::new().with_cache(Cache::at(cache.path())).with_limits(limits())
}

fn failure(answers: &'static [&'static str]) -> (String, usize) {
    let cache = TempDir::new().unwrap();
    let (url, requests) = serve(answers);
    let message = downloader(&cache).fetch(&url, Some(&Sha256::of(b"other"))).unwrap_err().to_string();
    assert!(!message.contains("p%40ss") && !message.contains("p@ss"), "{message}");
    assert_eq!(fs::read_dir(cache.path()).unwrap().count(), 0, "a failed download was cached");
    (message, requests.try_iter().count())
}

#[test]
fn passing_faults_are_tried_again_and_the_result_is_cached() {
    let cache = TempDir::new().unwrap();
    let (url, requests) = serve(&[BUSY, CUT_SHORT, WHOLE]);
    assert_eq!(downloader(&cache).fetch(&url, None).unwrap(), b"hello");
    assert!(requests.recv().unwrap().contains("Basic bWU6cEBzcw=="));
    assert_eq!(downloader(&cache).offline(true).fetch(&url, Some(&Sha256::of(b"hello"))).unwrap(), b"hello");
}

#[test]
fn each_fault_is_named_and_only_passing_ones_are_retried() {
    let cases: [(&[&str], &str, usize); 5] = [
        (&[MISSING, WHOLE], "answered 404 Not Found", 1),
        (&[CUT_SHORT; 4], "cut short after 3 of 5 bytes", 3),
        (&["HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\nhel\r\n"; 3], "cut short after 3 bytes", 3),
        (&["HTTP/1.1 200 OK\r\n\r\n\n<!DOCTYPE HTML><p>Sign in"], "is a web page", 1),
        (&[WHOLE, WHOLE], "has the wrong sha256", 1),
    ];
    for (answers, expected, attempts) in cases {
        let (message, requests) = failure(answers);
        assert!(message.contains(expected), "{message}");
        assert_eq!(requests, attempts, "{message}");
    }
}

#[test]
fn size_and_silence_are_bounded() {
    let cache = TempDir::new().unwrap();
    let small = downloader(&cache).with_limits(Limits { bytes: 4, ..limits() });
    assert!(matches!(small.fetch(&serve(&[WHOLE]).0, None), Err(Error::TooLarge { .. })));

    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = Location::parse(&format!("http://{}/", silent.local_addr().unwrap())).unwrap();
    let hasty = downloader(&cache).with_limits(Limits { silence: Duration::from_millis(50), ..limits() });
    assert!(hasty.fetch(&url, None).unwrap_err().to_string().contains("did not answer in time"));
}

#[test]
fn a_damaged_entry_is_an_error_offline_and_repaired_online() {
    let cache = TempDir::new().unwrap();
    let digest = Cache::at(cache.path()).put(b"hello").unwrap();
    let entry = cache.path().join(format!("sha256/{digest}"));
    fs::write(&entry, "jello").unwrap();
    let (url, _requests) = serve(&[WHOLE]);
    assert!(matches!(downloader(&cache).offline(true).fetch(&url, Some(&digest)), Err(Error::DamagedCache { .. })));
    assert_eq!(downloader(&cache).fetch(&url, Some(&digest)).unwrap(), b"hello");
    assert_eq!(fs::read(&entry).unwrap(), b"hello");
}

#[test]
fn a_release_file_is_found_in_every_layout() {
    let file = ReleaseFile::pinned("v3.40.1", "calico.yaml", Sha256::of(b"hello"));
    for layout in ["", "manifests", "calico-3.40", "v3.40.1", "v3.40.1/manifests"] {
        let root = TempDir::new().unwrap();
        let source = Location::Path(root.path().to_owned());
        let fetch = || downloader(&root).fetch_release_file(&file, Some(&source));
        assert!(matches!(fetch(), Err(Error::NotInSource { .. })));
        fs::create_dir_all(root.path().join(layout)).unwrap();
        fs::write(root.path().join(layout).join("calico.yaml"), "jello").unwrap();
        assert!(matches!(fetch(), Err(Error::WrongDigest { .. })));
        fs::write(root.path().join(layout).join("calico.yaml"), "hello").unwrap();
        assert_eq!(fetch().unwrap(), b"hello");
    }
}
