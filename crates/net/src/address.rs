//! Where a server is, and whether a key may be sent there.

use std::net::IpAddr;

use ureq::http::Uri;

use crate::Service;

pub struct Address {
    /// Of the endpoint. Its query may hold a secret, so messages name only the host.
    pub url: String,
    /// With its port, if one was given.
    pub host: String,
    name: String,
    is_encrypted: bool,
}

impl Address {
    /// From a base such as `http://localhost:11434/v1`, or from the endpoint itself.
    pub fn parse(url: &str, Service { path, key_variable, .. }: Service) -> Result<Self, String> {
        let malformed = || "the address must look like http://localhost:11434/v1 or https://HOST/v1".to_owned();
        let uri: Uri = url.trim().parse().map_err(|_| malformed())?;
        let scheme = uri.scheme_str().filter(|it| ["http", "https"].contains(it)).ok_or_else(malformed)?;
        let authority = uri.authority().ok_or_else(malformed)?;
        if authority.as_str().contains('@') {
            return Err(format!("the address may not hold a password; put the key in {key_variable}"));
        }
        let base = uri.path().trim_end_matches('/').trim_end_matches(path);
        let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
        Ok(Self {
            url: format!("{scheme}://{authority}{base}{path}{query}"),
            host: authority.to_string(),
            name: authority.host().trim_matches(['[', ']']).to_lowercase(),
            is_encrypted: scheme == "https",
        })
    }

    /// The scheme, host and port, before a path.
    pub fn origin(&self) -> String {
        format!("{}://{}", if self.is_encrypted { "https" } else { "http" }, self.host)
    }

    /// Whether a server at this address may send the program to `link`. One on the internet may not point into the
    /// user's own network, and no recording may cross the internet in the clear.
    pub fn may_refer_to(&self, link: &Self) -> bool {
        if is_nearby(&link.name) { is_nearby(&self.name) } else { link.is_encrypted }
    }

    pub fn is_this_machine(&self) -> bool {
        is_this_machine(&self.name)
    }

    /// Nearby servers seldom have a certificate.
    pub fn keeps_a_key_safe(&self) -> bool {
        self.is_encrypted || is_nearby(&self.name)
    }
}

fn is_this_machine(name: &str) -> bool {
    name == "localhost" || name.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback())
}

/// Whether the host with this name, in lower case, is this machine or is on an office's or a cluster's own network.
pub fn is_nearby(name: &str) -> bool {
    let is_private = match name.parse::<IpAddr>() {
        Ok(IpAddr::V4(ip)) => ip.is_private() || ip.is_link_local(),
        Ok(IpAddr::V6(ip)) => ip.is_unique_local() || ip.is_unicast_link_local(),
        Err(_) => name.rsplit_once('.').is_none_or(|(_, last)| ["local", "internal"].contains(&last)),
    };
    is_this_machine(name) || is_private
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(url: &str) -> Result<Address, String> {
        Address::parse(url, Service::bearer("/chat/completions", "KEY"))
    }

    #[test]
    fn a_base_and_its_endpoint_are_one_address() {
        for url in
            ["http://localhost:8080/v1", "http://localhost:8080/v1/", "http://localhost:8080/v1/chat/completions"]
        {
            assert_eq!(parsed(url).unwrap().url, "http://localhost:8080/v1/chat/completions");
        }
        assert_eq!(parsed("https://a.example/v1?v=2").unwrap().url, "https://a.example/v1/chat/completions?v=2");
        for url in ["localhost:8080", "ftp://a.example", "https://me:secret@a.example/v1", ""] {
            assert!(parsed(url).is_err_and(|error| !error.contains("secret")), "{url}");
        }
    }

    #[test]
    fn a_server_on_the_internet_cannot_point_into_the_users_network() {
        let refers = |from, to| parsed(from).unwrap().may_refer_to(&parsed(to).unwrap());
        assert!(
            refers("https://a.example", "https://b.example/x") && refers("http://127.0.0.1:1", "http://127.0.0.1:2")
        );
        assert!(
            !refers("https://a.example", "https://10.0.0.7/x") && !refers("https://a.example", "http://b.example/x")
        );
    }

    #[test]
    fn a_key_never_crosses_the_internet_in_the_clear() {
        let is_safe = |url| parsed(url).unwrap().keeps_a_key_safe();
        assert!(
            ["https://a.example", "http://[::1]:1", "http://192.168.1.4", "http://vllm:8000"].into_iter().all(is_safe)
        );
        assert!(!["http://a.example", "http://203.0.113.9", "http://localhost.example"].into_iter().any(is_safe));
    }
}
