//! A bus that loses, delays and repeats.

use std::rc::Rc;

use fastclock_core::Input;
use isosceles_proto::{Answer, Request, Speaker};

use super::World;
use super::discord::MARKER;

const REDELIVERY: u64 = 6000;

impl World {
    pub(super) fn enqueue(&mut self, request: Request) {
        let context = request.context.as_ref().expect("a request has a context");
        if context.speaker() != Speaker::Operator {
            self.count("(prompts for a public answer)", 1);
            if serde_json::to_string(context).expect("a context is JSON").contains(MARKER) {
                self.truth.broken.push(format!("something private is in the public request {}", request.id));
            }
        }
        self.queued.insert(request.id.clone());
        self.work_on(Rc::new(request));
    }

    fn work_on(&mut self, request: Rc<Request>) {
        if self.strikes("bus: a request or answer is lost") {
            // Otherwise nothing answers it before its deadline.
            if self.random.bool() {
                self.after(REDELIVERY, |world| {
                    if world.queued.contains(&request.id) {
                        world.work_on(request);
                    }
                });
            }
            return;
        }
        let mut names = vec![request.id.clone()];
        names.extend(self.strikes("bus: an answer comes twice").then(|| request.id.clone()));
        names.extend(self.strikes("bus: an answer nobody asked for").then(|| format!("{}0", request.id)));
        for name in names {
            let answer = Answer { request: name, ..self.answer(&request) };
            let thinking = self.pick(&[5, 5, 100, 2000]);
            // Whichever process is there by then gets it.
            self.after(thinking, |world| world.tell(world.life, Input::Answer(Box::new(answer))));
        }
    }
}
