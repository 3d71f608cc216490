//! Carries results from other threads to systems, and wakes the sleeping event loop for each one.

use std::sync::{Mutex, mpsc};

use bevy::{
    prelude::*,
    winit::{EventLoopProxy, EventLoopProxyWrapper, WinitUserEvent},
};

#[derive(Resource)]
pub struct BackgroundChannel<T: Send + 'static> {
    sender: mpsc::Sender<T>,
    receiver: Mutex<mpsc::Receiver<T>>,
    /// `None` in a headless app.
    event_loop: Option<EventLoopProxy<WinitUserEvent>>,
}

impl<T: Send + 'static> FromWorld for BackgroundChannel<T> {
    fn from_world(world: &mut World) -> Self {
        let (sender, receiver) = mpsc::channel();
        let event_loop = world.get_resource::<EventLoopProxyWrapper>().map(|proxy| (**proxy).clone());
        Self { sender, receiver: Mutex::new(receiver), event_loop }
    }
}

impl<T: Send + 'static> BackgroundChannel<T> {
    /// Returns a closure that sends a value from any thread. It discards the value if the app has exited.
    pub fn create_sender(&self) -> impl Fn(T) + Send + use<T> {
        let (sender, event_loop) = (self.sender.clone(), self.event_loop.clone());
        move |value| {
            sender.send(value).ok();
            if let Some(event_loop) = &event_loop {
                event_loop.send_event(WinitUserEvent::WakeUp).ok();
            }
        }
    }

    pub fn receive_all(&self) -> Vec<T> {
        self.receiver.lock().expect("no code panics while `receiver` is locked").try_iter().collect()
    }
}
