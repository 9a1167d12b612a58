//! scratch
use linkstone::experts::hex::*;
use linkstone::games::{hex::LargeHex, *};
use linkstone::search::Budget;
use rand::SeedableRng;
use std::time::Duration;
fn cpu() -> f64 {
    std::fs::read_to_string("/proc/thread-self/schedstat")
        .unwrap()
        .split(' ')
        .next()
        .unwrap()
        .parse::<f64>()
        .unwrap()
        / 1e9
}
fn apply(spec: &str, on: bool) {
    for kv in spec.split(',') {
        if let Some((k, v)) = kv.split_once('=') {
            unsafe { if on { std::env::set_var(k, v) } else { std::env::remove_var(k) } }
        }
    }
}
fn get(n: &str, d: f32) -> f32 {
    std::env::var(n).map_or(d, |v| v.parse().unwrap())
}
fn expert(spec: &str) -> (&'static Weights, Tuning) {
    apply(spec, true);
    let w = Box::leak(Box::new(
        Weights::from_bytes(
            &std::fs::read(std::env::var("W").unwrap_or("src/experts/hex/player.bin".into()))
                .unwrap(),
        )
        .unwrap(),
    ));
    let d = Tuning::default();
    let t = Tuning {
        exploration: get("c", d.exploration),
        bias: get("bias", d.bias),
        rave_initial: get("ri", d.rave_initial),
        rave_final: get("rf", d.rave_final),
        expand_after: get("ex", d.expand_after),
        study_after: get("st", d.study_after),
    };
    apply(spec, false);
    (w, t)
}
fn main() {
    let a: Vec<String> = std::env::args().collect();
    let new = |n: usize| LargeHex::new(n.into(), false).unwrap();
    match &*a[1] {
        "solve" => {
            for spec in &a[3..] {
                apply(spec, true);
                let mut rng = Rng::seed_from_u64(5);
                let (mut ln, mut lt, mut tn, mut tt, mut sig) = (0.0, 0.0, 0, 0.0, 0u64);
                let n: usize = a[2].parse().unwrap();
                let mut cnt = 0.0;
                for i in 0..n {
                    let (size, k) = [(7, 2), (8, 10), (9, 20), (7, 3), (7, 4)][i % 5];
                    let mut s = new(size);
                    for _ in 0..k {
                        s.play_unchecked(s.random_move(&mut rng));
                    }
                    let t = cpu();
                    if std::env::var("only")
                        .is_ok_and(|v| !v.split(" ").any(|x| x == i.to_string()))
                    {
                        continue;
                    }
                    let r = Solver::new(64 << 20, 1).solve(
                        &s,
                        &mut Budget::new(None)
                            .interrupted_by(&|| cpu() > t + get("to", 3.0) as f64),
                    );
                    let t = cpu() - t;
                    let Ok(r) = r else {
                        print!("[timeout {i}] ");
                        continue;
                    };
                    if get("v", 0.0) > 0.0 {
                        print!("{i}:{} ", r.nodes);
                    }
                    sig = sig.wrapping_mul(31) + r.winner.unwrap() as u64;
                    cnt += 1.0;
                    ln += (r.nodes as f64 + 20.0).ln();
                    lt += (t + 0.004).ln();
                    tn += r.nodes;
                    tt += t;
                }
                println!(
                    "{spec:40} gnodes {:.0} gms {:.1} nodes {tn} time {tt:.2} us/node {:.0} sig {:x}",
                    (ln / cnt).exp(),
                    (lt / cnt).exp() * 1e3,
                    tt / tn as f64 * 1e6,
                    sig & 0xffff
                );
                apply(spec, false);
            }
        }
        "open" => {
            for spec in &a[3..] {
                apply(spec, true);
                let t = cpu();
                let mut tn = 0;
                for i in (0..25).filter(|i| i % a[2].parse::<u16>().unwrap() == 0) {
                    let r = Solver::new(64 << 20, 1).solve(
                        &new(7).after_unchecked(i),
                        &mut Budget::new(None).interrupted_by(&|| cpu() > t + 60.0),
                    );
                    if let Ok(r) = r {
                        print!("{}:{} ", r.winner.unwrap(), r.nodes);
                        tn += r.nodes
                    } else {
                        print!("timeout ")
                    }
                }
                println!("\n{spec} {tn} {:.2}s", cpu() - t);
                apply(spec, false);
            }
        }
        "one" => {
            let mut s = new(a[2].parse().unwrap());
            for m in &a[3..] {
                s.play_unchecked(s.parse_move(m).unwrap())
            }
            println!("{:?}", Solver::new(64 << 20, 1).solve(&s, &mut Budget::new(None)));
        }
        "game" => {
            let (w, t) = expert(&a[4]);
            let mut e = Expert::tuned(1, w, t);
            let mut s = new(a[2].parse().unwrap()).after_unchecked(1);
            let mut rng = Rng::seed_from_u64(5);
            while s.outcome().is_none() {
                let t = cpu();
                let r = e
                    .search(
                        &s,
                        &mut rng,
                        &mut Budget::new(Some(Duration::from_millis(a[3].parse().unwrap()))),
                        false,
                    )
                    .unwrap();
                print!(
                    "{} {:.2} {}/{:.0}ms d{} | ",
                    s.move_name(r.best),
                    r.value,
                    r.nodes,
                    (cpu() - t) * 1e3,
                    r.line.len()
                );
                s.play_unchecked(r.best);
            }
        }
        _ => {
            // match ms games base spec...
            let base = expert(&a[4]);
            for spec in &a[5..] {
                let other = expert(&format!("{},{spec}", a[4]));
                let mut rng = Rng::seed_from_u64(get("seed", 7.0) as u64);
                let (games, mut wins, t0) = (a[3].parse::<usize>().unwrap(), 0, cpu());
                for g in 0..games {
                    let mut es = [other, base].map(|(w, t)| Expert::tuned(1, w, t));
                    let mut s = new(11).after_unchecked(
                        [0, 1, 12, 13, 15, 17, 19, 21, 32, 43, 3, 5, 54, 14, 16, 18, 22, 31]
                            [g / 2 % 18],
                    );
                    let winner = loop {
                        let who = (s.to_move() as usize + g) % 2;
                        let r = es[who]
                            .search(
                                &s,
                                &mut rng,
                                &mut Budget::new(Some(Duration::from_millis(
                                    a[2].parse().unwrap(),
                                ))),
                                false,
                            )
                            .unwrap();
                        if r.value.abs() > 0.55 {
                            break if r.value > 0.0 { who } else { who ^ 1 };
                        }
                        s.play_unchecked(r.best);
                    };
                    wins += usize::from(winner == 0);
                }
                println!("{spec:30} {wins}/{games} {:.0}s", cpu() - t0);
            }
        }
    }
}
